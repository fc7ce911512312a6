// What the person has said, and taking it back. The page's `store` keeps it.
const pairKey = (photo, tag) => `${photo} ${tag}`;
// By pair: { photo, tag, present, askedBy, time }. `present` is null where one was taken back.
const verdicts = new Map();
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
  const round = views[step.view].isRound && step.view === place.view ? shownCards() : [];
  const answered = round.map((photo) => verdictOf(photo.id, photo.chips[0].tag)).filter(Boolean);
  setUndoSteps([...undoSteps, { ...step, round, answered }]);
}

// The answer shows as taken only after the store has kept it.
async function giveAnswer(view, photo, typedTag, present) {
  const { askedBy } = views[view];
  const { tag, previous } = await store.answer({ photo: photo.id, tag: typedTag, present, askedBy });
  setVerdict({ photo: photo.id, tag, present, askedBy, time: new Date().toISOString() });
  rememberStep({ view, photo: photo.id, name: photo.name, tag, present, previous });
  report("");
  return tag;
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
