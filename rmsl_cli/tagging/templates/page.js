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
  const next = placeInAddress();
  if (!isZoom) {
    next.page = "";
    next.zoom = "";
  }
  Object.assign(next, changes);
  const parts = Object.entries(next).filter(([, value]) => value);
  history[how]({ isZoom }, "", `#${new URLSearchParams(parts)}`);
  followAddress();
}

function followAddress() {
  enqueue(async () => {
    const before = place;
    place = placeInAddress();
    const changed = Object.keys(NOWHERE).filter((part) => place[part] !== before[part]);
    if (changed.some((part) => part !== "zoom")) await show();
    showZoom();
  });
}

function showZoom() {
  const dialog = byId("zoom");
  const photo = shownCards().find((each) => each.id === place.zoom);
  if (!photo) {
    dialog.close();
    return;
  }
  dialog.replaceChildren(element("img", { src: store.picture(photo, "large"), alt: photo.name }));
  if (!dialog.open) dialog.showModal();
}

function closeZoom() {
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

// Loads the current view, and draws it.
async function show() {
  setLoading(true);
  try {
    const { photos, tags, about } = await currentView().load();
    showControls(tags);
    byId("about").textContent = about;
    showCards(photos);
    report("");
  } finally {
    setLoading(false);
  }
  const first = firstStop(allCards()[0]);
  if (first) moveCursor(first);
  if (!document.activeElement.matches("input, select")) first?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

// These three make shortcuts: for the chip at the cursor, for its card, and for a visible button.
function onChip(action) {
  return () => {
    if (cursor?.isConnected && cursor.matches("li")) action(cursor);
  };
}

function onCard(action) {
  return () => {
    if (cursor?.isConnected) action(cardOf(cursor));
  };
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
  z: () => enqueue(undo),
  e: onCard((card) => go({ zoom: photoOf(card).id })),
  a: onCard((card) => card.querySelector("input")?.focus()),
  enter: onChip((chip) => go({ tag: tagOf(chip) })),
  arrowright: onCard(() => focusChip(nextStop(1))),
  arrowleft: onCard(() => focusChip(nextStop(-1))),
  arrowdown: onCard(() => focusChip(stopInNextRow(1))),
  arrowup: onCard(() => focusChip(stopInNextRow(-1))),
  t: () => byId("tag").focus(),
  o: () => byId("order").focus(),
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
  if (key === "escape") {
    document.activeElement.blur();
    if (cursor?.isConnected) focusChip(cursor);
    return;
  }
  const isTyping = event.target.matches("input, select");
  const pressesButton = key === "enter" && event.target.matches("button");
  if (isTyping || pressesButton || !Object.hasOwn(shortcuts, key)) return;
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
  byId("tag").onchange = () => go({ tag: byId("tag").value });
  byId("order").onchange = () => go({ order: byId("order").value });
  byId("search").oninput = () => go({ search: byId("search").value }, "replaceState");
  byId("undo").onclick = shortcuts.z;
  byId("help").onclick = () => byId("keys").showModal();
  byId("zoom").onclick = closeZoom;
  byId("zoom").oncancel = (event) => {
    event.preventDefault();
    closeZoom();
  };
  window.onkeydown = onKey;
  window.onpopstate = followAddress;
  // A tag that is being typed is saved on blur, which leaving the page does not cause by itself.
  window.onbeforeunload = () => document.activeElement.blur();
  loadUndoSteps();
  followAddress();
}
