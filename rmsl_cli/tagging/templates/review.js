// The review page keeps nothing itself: the server writes each answer, and chooses the questions.
async function call(action, values = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(values) };
  const response = await fetch(`/api/${document.body.dataset.collection}/${action}`, request).catch(() => {
    throw new Error("Not done: rmsl-tag does not reply. Start it again, then go on here. Earlier answers are safe.");
  });
  const reply = await response.json().catch(() => ({ error: `rmsl-tag failed (${response.status}); see its terminal.` }));
  if (reply.error) throw Object.assign(new Error(`Not done: ${reply.error}`), { isRefusal: response.status === 400 });
  if (reply.tags) showTags(reply.tags);
  return reply;
}

let shownTags = [];

// The server's counts come with each round. Within one, the page counts on.
function countAnswer(name, before, after) {
  const tag = shownTags.find((each) => each.name === name);
  if (!tag) return;
  if (before === null) tag.answers += 1;
  if (after === null) tag.answers -= 1;
  showTags(shownTags);
}

function showTags(tags) {
  shownTags = tags;
  byId("tags").replaceChildren(...tags.map(({ name, answers, keywords, isSettled, canRemove }) => {
    const choose = () => go({ tag: place.tag === name ? "" : name });
    const item = element("li", {}, element(
      "button",
      { onclick: choose, ariaPressed: place.tag === name },
      element("b", {}, name),
      element("em", { className: isSettled ? "settled" : "" }, isSettled ? "settled" : "needs more"),
      element("small", {}, `${counted(answers, "answer")}, ${counted(keywords, "keyword")}`),
    ));
    if (canRemove && !answers) item.append(element("button", { ariaLabel: `Remove ${name}`, onclick: () => setTag(name, false) }, "×"));
    return item;
  }));
}

function setTag(typed, isAdded) {
  announce(`${isAdded ? "Adding" : "Removing"} ${typed}…`);
  enqueue(async () => {
    const { tag } = await call("add_tag", { tag: typed, is_added: isAdded });
    announce("");
    const wanted = isAdded ? { view: "questions", tag } : { view: place.view, tag: "" };
    if (wanted.view === place.view && wanted.tag === place.tag) await show();
    else go(wanted);
  });
}

async function loadRound(action) {
  const reply = await call(action, { tag: place.tag });
  for (const { id, chips: [{ tag }] } of reply.photos) {
    verdicts.delete(pairKey(id, tag));
    skipped.delete(pairKey(id, tag));
  }
  return { ...reply, tags: reply.tags.map(({ name }) => name), areSettled: reply.tags.every((tag) => tag.isSettled) };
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
  prompt: ([tag]) => (tag ? ["Does ", element("mark", {}, tag), " fit these photos?"] : ["No question is left"]),

  async load() {
    const round = await loadRound("questions");
    const done = "Every tag has settled. Check the keywords under Audit, or stop here: your answers are saved.";
    return { ...round, about: round.areSettled ? done : "" };
  },

  skip(chip) {
    if (!isOpen(chip) || isLoading) return;
    const { id, name } = photoOf(chip);
    const save = async () => {
      await setSkipped(id, tagOf(chip), true);
      rememberStep({ photo: id, name, tag: tagOf(chip), isSkip: true });
    };
    settle(chip, save, true);
  },
};

const auditView = {
  label: "Audit",
  isRound: true,
  askedBy: "audit",
  allTags: "All tags",
  prompt: (tags) => [tags.length ? "Is each keyword right?" : "Audit"],

  async load() {
    const round = await loadRound("audit");
    const rows = (round.audit ?? []).map(({ name, keywords, checked, precision }) => (
      element("tr", {}, ...[name, keywords, checked, precision].map((value) => element("td", {}, value)))
    ));
    byId("audit").querySelector("tbody").replaceChildren(...rows);
    byId("audit").querySelector("table").hidden = !round.audit;
    const plan = "An audit freezes the keywords and asks about some that it draws at random. About 60 answers show how many are right, and you may stop at any time.";
    return { ...round, about: round.audit?.some((row) => row.checked) ? round.summary : plan };
  },
};

const reviewStore = {
  picture: (photo, size) => `/photos/${photo.id}/${size}`,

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

byId("write").onclick = () => enqueue(async () => announce(`Written: ${(await call("write")).written}`));
byId("begin").onclick = () => enqueue(async () => {
  const isUnderWay = !byId("audit").querySelector("table").hidden;
  if (isUnderWay && !confirm("Replace this audit? Its answers are kept, and its figures are not.")) return;
  await call("start_audit");
  await show();
});
byId("new-tag").onsubmit = (event) => {
  event.preventDefault();
  const box = byId("new-tag").querySelector("input");
  setTag(box.value, true);
  box.value = "";
  box.blur();
};
Object.assign(shortcuts, {
  s: onChip((chip) => currentView().skip?.(chip)),
  w: press("write"),
  b: press("begin"),
  "+": () => byId("new-tag").querySelector("input").focus(),
});
// Another tab may have answered this one's questions meanwhile.
document.onvisibilitychange = () => {
  if (!document.hidden && currentView()?.isRound) enqueue(show);
};
start({ questions: questionsView, audit: auditView, ...browsingViews }, reviewStore);
