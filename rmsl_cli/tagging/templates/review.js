// The review page keeps nothing itself: the server writes each answer, and chooses the questions.
const BAD_REQUEST = 400;
const FORBIDDEN = 403;

// The actions that await their reply.
const calls = [];

function showBusy() {
  const writing = "Writing the files. You can go on answering.";
  byId("busy").lastChild.textContent = calls.includes("write") ? writing : "Working…";
  byId("busy").hidden = !calls.length;
  byId("write").disabled = calls.includes("write");
}

// Calls the method of that name in review.py, and returns its reply.
async function call(action, values = {}) {
  calls.push(action);
  showBusy();
  try {
    return await post(action, values);
  } finally {
    calls.splice(calls.indexOf(action), 1);
    showBusy();
  }
}

async function post(action, values) {
  const headers = { "Content-Type": "application/json" };
  // Such a request outlives the page.
  const keepalive = action === "answer" || action === "undo";
  let response;
  try {
    response = await fetch(`api/${action}`, { method: "POST", headers, body: JSON.stringify(values), keepalive });
  } catch {
    throw new Error("Not done: rmsl-tag does not reply. Start it again, and open the address that it prints. Earlier answers are safe.");
  }
  if (response.status === FORBIDDEN) throw new Error(`Not done. ${await response.text()}`);
  let reply;
  try {
    reply = await response.json();
  } catch {
    reply = { error: `rmsl-tag failed (${response.status}); see its terminal.` };
  }
  if (reply.error) {
    const error = new Error(`Not done: ${reply.error}`);
    error.isRefusal = response.status === BAD_REQUEST;
    throw error;
  }
  if (reply.tags) showTags(reply.tags);
  return reply;
}

let shownTags = [];

const PAUSE_MILLISECONDS = 400;
let recountTimer;
let isRecounting = false;
let isAuditOutdated = false;

// Only the server knows what an answer does to the keywords. It is asked when the person pauses.
function recountSoon() {
  clearTimeout(recountTimer);
  recountTimer = setTimeout(recount, PAUSE_MILLISECONDS);
}

async function recount() {
  if (isRecounting) return recountSoon();
  isRecounting = true;
  const isForAudit = isAuditOutdated && currentView() === auditView;
  isAuditOutdated = false;
  try {
    const reply = await (isForAudit ? call("audit", { tag: place.tag }) : call("tags"));
    if (isForAudit && currentView() === auditView) byId("about").textContent = showAudit(reply);
  } catch {
    // The counts stay unknown, and the person's next action reports the cause.
  } finally {
    isRecounting = false;
  }
}

function countAnswer(name, before, after) {
  if (!shownTags.some((each) => each.name === name)) {
    shownTags.push({ name, answers: 0, canChange: true });
  }
  const tag = shownTags.find((each) => each.name === name);
  if (before === null) tag.answers += 1;
  if (after === null) tag.answers -= 1;
  tag.keywords = null;
  showTags(shownTags);
  isAuditOutdated ||= after === null;
  recountSoon();
}

function showTags(tags) {
  shownTags = tags;
  byId("tags").replaceChildren(...tags.map(makeTagItem));
}

function makeTagState({ isUnfound, isSettled }) {
  if (isUnfound) return element("em", { className: "unfound" }, "found nothing");
  if (isSettled) return element("em", { className: "settled" }, "settled");
  return element("em", {}, "needs more");
}

function makeTagItem(tag) {
  const { name, answers, keywords } = tag;
  const toggle = () => go({ tag: place.tag === name ? "" : name });
  const button = element(
    "button",
    { onclick: toggle, ariaPressed: place.tag === name },
    element("b", {}, name),
    makeTagState(tag),
    element("small", {}, `${counted(answers, "answer")}, ${keywords === null ? "counting…" : counted(keywords, "keyword")}`),
  );
  if (!tag.canChange) return element("li", {}, button);
  const makeAction = (label, sign, action) => {
    const onclick = onFirstClick(() => action(tag));
    return element("button", { title: label, ariaLabel: `${label} ${name}`, onclick }, sign);
  };
  return element("li", {}, button, makeAction("Rename", "✎", renameTag), makeAction("Remove", "×", removeTag));
}

function addTag(typed) {
  announce(`Adding ${typed}…`);
  enqueue(async () => {
    const { tag } = await call("add_tag", { tag: typed });
    announce("");
    go({ view: "questions", tag });
  });
}

function renameTag({ name }) {
  const typed = prompt(`A new name for ${name}. If another tag has that name, the two are merged.`, name);
  if (typed !== null && typed !== name) changeTag("rename_tag", { tag: name, name: typed });
}

function removeTag({ name, answers }) {
  const isWanted = !answers || confirm(`Remove ${name}, and take back its ${counted(answers, "answer")}?`);
  if (isWanted) changeTag("remove_tag", { tag: name });
}

function changeTag(action, values) {
  enqueue(async () => {
    const { tag } = await call(action, values);
    // Undoing a step would bring the old name back.
    setUndoSteps([]);
    go({ tag: place.tag === values.tag ? tag : place.tag }, "replaceState");
  });
}

async function loadRound(action) {
  const reply = await call(action, { tag: place.tag });
  // The server asks only about open pairs, so whatever this tab remembers of them is out of date.
  for (const photo of reply.photos) {
    const key = pairKey(photo.id, photo.chips[0].tag);
    verdicts.delete(key);
    skipped.delete(key);
  }
  const names = reply.tags.map((tag) => tag.name);
  const areSettled = reply.tags.every((tag) => tag.isSettled);
  const unfound = reply.tags.filter((tag) => tag.isUnfound).map((tag) => tag.name);
  const untaught = reply.tags.filter((tag) => tag.canChange && !tag.keywords).map((tag) => tag.name);
  return { ...reply, tags: names, areSettled, unfound, untaught };
}

async function setSkipped(photo, tag, isSkipped) {
  await call("skip", { photo, tag, is_skipped: isSkipped });
  if (isSkipped) skipped.add(pairKey(photo, tag));
  else skipped.delete(pairKey(photo, tag));
}

const questionsView = {
  label: "Questions",
  isRound: true,
  askedBy: "question",
  allTags: "The tag that gains most",

  prompt([tag]) {
    if (!tag) return ["No question is left"];
    return ["Does ", element("mark", {}, tag), " fit these photos?"];
  },

  async load() {
    const round = await loadRound("questions");
    const done = "Every tag has settled. Check the keywords under Audit, or stop here: your answers are saved.";
    const tag = round.photos[0]?.chips[0].tag;
    const nothing = `The name ${tag} found nothing, so it has no keywords. Say yes if it fits one of these after all.`;
    const typed = round.untaught.includes(tag) && `You added ${tag}, so its keywords come from your yeses and noes.`;
    const notes = [round.unfound.includes(tag) ? nothing : typed, round.areSettled && done];
    return { ...round, about: notes.filter(Boolean).join(" ") };
  },

  skip(chip, { scrolls = true } = {}) {
    if (!isOpen(chip) || !canJudge(chip)) return;
    const { id, name } = photoOf(chip);
    const save = async () => {
      await setSkipped(id, tagOf(chip), true);
      rememberStep({ view: "questions", photo: id, name, tag: tagOf(chip), isSkip: true });
    };
    const finish = settle(chip, { movesOn: true, scrolls });
    enqueue(() => finish(save()));
  },
};

function makeAuditRow({ name, keywords, checked, precision }) {
  const cells = [name, keywords, checked, precision].map((value) => element("td", {}, value));
  return element("tr", {}, ...cells);
}

// Fills the audit's table, and returns the note for above the cards.
function showAudit({ audit, summary = "" }) {
  const results = audit ?? [];
  byId("audit").querySelector("tbody").replaceChildren(...results.map(makeAuditRow));
  byId("audit").querySelector("table").hidden = !audit;
  const plan = "An audit freezes the keywords and asks about some that it draws at random. About 60 answers show how many are right, and you may stop at any time.";
  return results.some((result) => result.checked > 0) ? summary : `${plan} ${summary}`;
}

const auditView = {
  label: "Audit",
  isRound: true,
  askedBy: "audit",
  allTags: "All tags",
  prompt: (tags) => [tags.length ? "Is each keyword right?" : "Audit"],

  async load() {
    const round = await loadRound("audit");
    return { ...round, about: showAudit(round) };
  },
};

const reviewStore = {
  picture: (photo, size) => `photos/${photo.id}/${size}`,

  async catalogue() {
    const reply = await call("catalogue");
    verdicts.clear();
    reply.verdicts.forEach(setVerdict);
    return reply;
  },

  async answer({ photo, tag, present, askedBy }) {
    const reply = await call("answer", { photo, tag, present, asked_by: askedBy });
    countAnswer(reply.tag, reply.previous?.present ?? null, present);
    return reply;
  },

  async undo(step, { photo, tag, present, askedBy }) {
    if (step.isSkip) return setSkipped(photo, tag, false);
    await call("undo", { photo, tag, present, asked_by: askedBy, undone: step.present });
    countAnswer(tag, step.present, present);
  },

  repaint() {
    byId("audit").hidden = currentView() !== auditView;
  },
};

async function writeFiles() {
  const { written } = await call("write");
  reportLasting("");
  announce(`Written: ${written}`);
}

// It waits for the earlier answers, and later ones do not wait for it.
byId("write").onclick = () => enqueue(() => runBeside(writeFiles));
byId("begin").onclick = () => enqueue(async () => {
  const isUnderWay = !byId("audit").querySelector("table").hidden;
  if (isUnderWay && !confirm("Replace this audit? Its answers are kept, and its figures are not.")) return;
  await call("start_audit");
  await show();
});
byId("new-tag").onsubmit = (event) => {
  event.preventDefault();
  const box = byId("new-tag").querySelector("input");
  addTag(box.value);
  box.value = "";
  box.blur();
};
Object.assign(shortcuts, {
  s: onChip((chip) => views[cardsView].skip?.(chip)),
  w: press("write"),
  b: press("begin"),
  "+": () => byId("new-tag").querySelector("input").focus(),
});
// Another tab may have answered this one's questions meanwhile.
document.onvisibilitychange = () => {
  if (document.hidden) return;
  enqueue(async () => {
    if (currentView().isRound && !byId("zoom").open) await show({ isUnasked: true });
  });
};
start({ questions: questionsView, audit: auditView, ...browsingViews }, reviewStore);
