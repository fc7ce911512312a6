// The page's address, its controls and its keys.

// The place is what the page shows. It lives in the address, so reloading and going back work.
const NOWHERE = { view: "", tag: "", order: "", search: "", page: "", zoom: "" };
let place = NOWHERE;

// The views by name. A view has:
//   label     the text of its button
//   load()    fetches { photos, tags, about }: its cards, the tags to choose from, and a note
//   prompt()  its heading, given the tags on its cards
//   allTags   the text of the tag menu while no tag is chosen
//   askedBy   what the verdicts file records as the source of its answers
//   isRound   true if it asks a few questions at a time, and then loads the next ones
//   canAdd    true if a tag can be typed on its cards
//   skip()    skips a chip, if it allows that
let views = {};

// Where answers are kept: on the server for the review, and in the browser for the sheet. It has:
//   picture(photo, size)   the address of a photo's "small" or "large" image
//   catalogue()            all photos; it also reloads `verdicts`
//   answer(verdict)        keeps an answer, and returns { tag, previous }
//   undo(step, restored)   goes back to the answer before a step
//   repaint()              updates its own parts of the page
let store = null;

// Nobody judges a new photo sooner than this, so a key or click within it was meant for the last one.
const GLANCE_MILLISECONDS = 300;
let isGlancing = false;
let isLoading = false;
// By key: what it does. The sheet and the review each add their own.
const shortcuts = {};

const currentView = () => views[place.view];

function placeInAddress() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const found = { ...NOWHERE, ...Object.fromEntries(parameters) };
  if (!Object.hasOwn(views, found.view)) found.view = Object.keys(views)[0];
  return found;
}

// Changes some parts of the place. With "replaceState", the Back button skips this change.
function go(changes, how = "pushState") {
  const isZoom = "zoom" in changes;
  const staysInVisit = isZoom || "page" in changes;
  const next = placeInAddress();
  if (!isZoom) {
    next.page = "";
    next.zoom = "";
  }
  Object.assign(next, changes);
  const parts = Object.entries(next).filter(([, value]) => value);
  const state = { isZoom: Boolean(next.zoom), visit: staysInVisit ? history.state?.visit : randomName() };
  history[how](state, "", `#${new URLSearchParams(parts)}`);
  followAddress();
}

function followAddress() {
  enqueue(async () => {
    if (!history.state?.visit) history.replaceState({ visit: randomName() }, "");
    savePosition();
    const before = { place, visit };
    place = placeInAddress();
    enterVisit(history.state.visit);
    const changed = Object.keys(NOWHERE).filter((part) => place[part] !== before.place[part]);
    try {
      if (visit !== before.visit || changed.some((part) => part !== "zoom")) await show();
    } catch (error) {
      // The old cards are still there, and their answers belong to the old view.
      if (before.visit) ({ place, visit } = before);
      throw error;
    }
    showZoom();
  });
}

function showZoom() {
  const dialog = byId("zoom");
  const cards = allCards().filter((each) => photoOf(each).id === place.zoom);
  if (!cards.length) {
    hideZoom();
    return;
  }
  if (!cards.some((card) => card.contains(cursor))) moveCursorInto(cards[0]);
  const photo = photoOf(cursor);
  const image = element("img", { src: store.picture(photo, "large"), alt: photo.name });
  // A sheet that was sent has its thumbnails, but not the photos.
  image.addEventListener("error", () => (image.src = store.picture(photo, "small")), { once: true });
  dialog.replaceChildren(image);
  if (!dialog.open) dialog.showModal();
}

function hideZoom() {
  if (!byId("zoom").open) return;
  const enlarged = cursor;
  byId("zoom").close();
  if (enlarged?.isConnected) focusChip(enlarged);
}

function closeZoom() {
  hideZoom();
  if (history.state?.isZoom) history.back();
  else go({ zoom: "" }, "replaceState");
}

function showControls(tags) {
  const view = currentView();
  document.body.dataset.layout = view.isRound ? "round" : "browse";
  for (const button of byId("views").children) button.ariaPressed = button.value === place.view;
  const names = [...new Set([...tags, place.tag])].filter(Boolean);
  byId("tag").replaceChildren(new Option(view.allTags, ""), ...names.map((name) => new Option(name, name)));
  byId("names").replaceChildren(...names.map((name) => new Option(name, name)));
  byId("tag").value = place.tag;
  byId("order").value = place.order;
  if (document.activeElement !== byId("search")) byId("search").value = place.search;
}

function setLoading(loading) {
  isLoading = loading;
  byId("cards").ariaBusy = loading;
}

// Waits until the photos have come, and there has been time to see them.
async function glance() {
  // A lazy photo comes only when it is scrolled to.
  const images = [...byId("cards").querySelectorAll("img[loading=eager]")].filter((image) => !image.complete);
  const arrival = (image) => new Promise((resolve) => (image.onload = image.onerror = resolve));
  isGlancing = true;
  await Promise.all(images.map(arrival));
  await new Promise((resolve) => setTimeout(resolve, GLANCE_MILLISECONDS));
  isGlancing = false;
}

// Loads the current view, and draws it. `isUnasked` says that the person may not expect new cards.
async function show({ isUnasked = false } = {}) {
  setLoading(true);
  try {
    const { photos, tags, about } = await currentView().load();
    const isAnswering = chipsIn(byId("cards")).some(isSaving);
    showControls(tags);
    byId("about").textContent = about;
    showCards(photos);
    report("");
    const stop = restorePosition();
    if (stop) moveCursor(stop);
    if (!document.activeElement.matches("input, select")) stop?.focus({ preventScroll: true });
    if (isUnasked || isAnswering) await glance();
  } finally {
    setLoading(false);
  }
}

// These three make shortcuts: for the chip at the cursor, for its card, and for a visible button.
function onChip(action) {
  return () => {
    if (hasCursorInSight() && cursor.matches("li") && !isLeftBehind(cursor)) action(cursor);
  };
}

function onCard(action) {
  return () => {
    if (hasCursorInSight()) action(cardOf(cursor));
  };
}

// While a menu is open it has the keys. Once it has closed, they are the page's again.
function openMenu(id) {
  return () => {
    if (!byId(id).checkVisibility()) return;
    byId(id).focus();
    byId(id).showPicker?.();
  };
}

function returnToCards() {
  document.activeElement.blur();
  if (cursor?.isConnected) focusChip(cursor, { scrolls: false });
}

function press(id) {
  return () => {
    if (byId(id).checkVisibility()) byId(id).click();
  };
}

Object.assign(shortcuts, {
  y: onChip((chip) => judge(chip, true)),
  n: onChip((chip) => judge(chip, false)),
  u: onChip((chip) => judge(chip, null)),
  z: () => enqueueEdit(undo),
  e: onCard((card) => go({ zoom: photoOf(card).id })),
  a: onCard((card) => card.querySelector("input")?.focus()),
  enter: onChip((chip) => go({ tag: tagOf(chip) })),
  arrowright: onCard(() => focusChip(nextStop(1))),
  arrowleft: onCard(() => focusChip(nextStop(-1))),
  arrowdown: onCard(() => focusChip(stopInNextRow(1))),
  arrowup: onCard(() => focusChip(stopInNextRow(-1))),
  t: openMenu("tag"),
  o: openMenu("order"),
  "/": () => byId("search").focus(),
  "[": press("previous"),
  "]": press("next"),
  "?": press("help"),
});

function onKey(event) {
  const key = event.key.toLowerCase();
  // AltGr, which some keyboards need for [ and ], arrives as Ctrl and Alt.
  const hasModifier = event.metaKey || event.ctrlKey !== event.altKey;
  if (hasModifier || byId("keys").open) return;
  if (byId("zoom").open) {
    if (key === "e" && !event.repeat) closeZoom();
    return;
  }
  if (key === "escape" || (key === "enter" && event.target === byId("search"))) {
    returnToCards();
    return;
  }
  if (!Object.hasOwn(shortcuts, key)) return;
  const isCharacter = key.length === 1;
  // A closed menu would jump to the entry that begins with the character.
  if (event.target.matches("select") && isCharacter) returnToCards();
  else if (event.target.matches("input, select")) return;
  if (key === "enter" && event.target.matches("button")) return;
  event.preventDefault();
  // A key that is held down would answer for photos that nobody has seen.
  if (!event.repeat || key.startsWith("arrow")) shortcuts[key]();
}

function start(ownViews, ownStore) {
  views = ownViews;
  store = ownStore;
  Object.entries(views).forEach(([name, { label }], index) => {
    const open = () => go({ view: name, order: "", search: "" });
    const key = index + 1;
    const button = element("button", { value: name, onclick: open }, label, " ", element("kbd", {}, key));
    byId("views").append(button);
    shortcuts[key] = open;
  });
  for (const part of ["tag", "order"]) {
    byId(part).onchange = () => {
      returnToCards();
      go({ [part]: byId(part).value });
    };
  }
  byId("search").oninput = () => go({ search: byId("search").value }, "replaceState");
  byId("undo").onclick = shortcuts.z;
  byId("help").onclick = () => byId("keys").showModal();
  byId("zoom").onclick = onFirstClick(closeZoom);
  byId("problem").lastChild.onclick = () => reportLasting("");
  byId("zoom").oncancel = (event) => {
    event.preventDefault();
    closeZoom();
  };
  window.onkeydown = onKey;
  window.onpopstate = followAddress;
  window.onbeforeunload = (event) => {
    // A tag that is being typed is saved on blur, which leaving the page does not cause by itself.
    document.activeElement.blur();
    if (waitingEdits) event.preventDefault();
  };
  history.scrollRestoration = "manual";
  window.onpagehide = savePosition;
  setUndoSteps(recall("undo", []));
  followAddress();
}
