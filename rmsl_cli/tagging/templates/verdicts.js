// What the person has said, and taking it back. The page's `store` keeps it.
const pairKey = (photo, tag) => `${photo} ${tag}`;
// By pair: { photo, tag, present, askedBy, time }. `present` is null where one was taken back.
const verdicts = new Map();
// The keys of the pairs whose answer the store has been given, and has not confirmed.
const underWay = new Set();
const UNDO_STEPS = 100;
let undoSteps = [];

function setVerdict(verdict) {
  verdicts.set(pairKey(verdict.photo, verdict.tag), verdict);
}

function verdictOf(photoId, tag) {
  return verdicts.get(pairKey(photoId, tag));
}

// True, false, or null for unknown. A verdict outranks the tags file.
function answerOf(photo, chip) {
  return verdictOf(photo.id, chip.tag)?.present ?? chip.given ?? null;
}

function setUndoSteps(steps) {
  undoSteps = steps.slice(-UNDO_STEPS);
  byId("undo").disabled = !undoSteps.length;
  memorise("undo", undoSteps);
}

// A step holds the round of questions in which it was taken, so that undo can show it again.
function rememberStep(step) {
  const isShown = step.view === cardsView && findChip(step.photo, step.tag);
  const round = views[step.view].isRound && isShown ? shownCards() : [];
  const answered = round.map((photo) => verdictOf(photo.id, photo.chips[0].tag)).filter(Boolean);
  setUndoSteps([...undoSteps, { ...step, round, answered }]);
}

// The store gets an answer at once, since the queue may be long, and is lost with the page. Only
// one that must not overtake another edit waits. The answer shows as taken after the store has kept
// it: `finish` runs in the queue, and gets a promise of the tag's spelling.
function giveAnswer(view, photo, typedTag, present, finish) {
  const { askedBy } = views[view];
  const key = pairKey(photo.id, typedTag);
  const send = async () => {
    underWay.add(key);
    try {
      return await store.answer({ photo: photo.id, tag: typedTag, present, askedBy });
    } finally {
      underWay.delete(key);
    }
  };
  const take = async (reply) => {
    const { tag, previous } = await reply;
    setVerdict({ photo: photo.id, tag, present, askedBy, time: new Date().toISOString() });
    rememberStep({ view, photo: photo.id, name: photo.name, tag, present, previous });
    report("");
    return tag;
  };
  if (waitingEdits || underWay.has(key)) {
    enqueueEdit(() => finish(take(send())));
    return;
  }
  const reply = send();
  // A failure is reported when its turn comes.
  reply.catch(() => {});
  enqueue(() => finish(take(reply)));
}

async function undo() {
  const step = undoSteps.at(-1);
  if (!step) return;
  const { photo, tag } = step;
  const restored = { photo, tag, present: null, askedBy: "", ...step.previous };
  try {
    await store.undo(step, restored);
  } catch (error) {
    // A step that was refused would block all those before it.
    if (error.isRefusal) setUndoSteps(undoSteps.slice(0, -1));
    throw error;
  }
  setUndoSteps(undoSteps.slice(0, -1));
  step.answered.forEach(setVerdict);
  setVerdict({ ...restored, time: new Date().toISOString() });
  report("");
  if (step.round.length && step.view === place.view) {
    showCards(step.round);
  } else if (currentView().isRound) {
    await show({ isUnasked: true });
  }
  repaint();
  focusChip(findChip(photo, tag));
  announce(`Undone: ${tag} on ${step.name}`);
}
