// The place in the page, which lives in its address, and the keys.
const NOWHERE = { view: "", tag: "", order: "", search: "", page: "", zoom: "" };
let place = NOWHERE;
let views = {};
let store = null;
let isLoading = false;
// By key: what it does. The sheet and the review each add their own.
const shortcuts = {};

const currentView = () => views[place.view];

function placeInAddress() {
  const found = { ...NOWHERE, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  return Object.hasOwn(views, found.view) ? found : { ...found, view: Object.keys(views)[0] };
}

function go(changes, how = "pushState") {
  const isZoom = "zoom" in changes;
  const next = { ...placeInAddress(), ...(isZoom ? {} : { page: "", zoom: "" }), ...changes };
  const parts = Object.entries(next).filter(([, value]) => value);
  history[how]({ isZoom }, "", `#${new URLSearchParams(parts)}`);
  followAddress();
}

function followAddress() {
  enqueue(async () => {
    const before = place;
    place = placeInAddress();
    if (Object.keys(NOWHERE).some((part) => part !== "zoom" && place[part] !== before[part])) await show();
    showZoom();
  });
}

function showZoom() {
  const dialog = byId("zoom");
  const photo = shownCards().find((each) => each.id === place.zoom);
  if (!photo) return dialog.close();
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

async function show() {
  isLoading = byId("cards").ariaBusy = true;
  try {
    const { photos, tags, about } = await currentView().load();
    showControls(tags);
    byId("about").textContent = about;
    showCards(photos);
    report("");
  } finally {
    isLoading = byId("cards").ariaBusy = false;
  }
  const first = firstStop(allCards()[0]);
  if (first) moveCursor(first);
  if (!document.activeElement.matches("input, select")) first?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function onChip(action) {
  return () => cursor?.isConnected && cursor.matches("li") && action(cursor);
}

function onCard(action) {
  return () => cursor?.isConnected && action(cardOf(cursor));
}

const press = (id) => () => byId(id).checkVisibility() && byId(id).click();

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
  const isForControl = event.target.matches("input, select") || (key === "enter" && event.target.matches("button"));
  if (isForControl || !Object.hasOwn(shortcuts, key)) return;
  event.preventDefault();
  // A key that is held down would answer for photos that nobody has seen.
  if (!event.repeat || key.startsWith("arrow")) shortcuts[key]();
}

function start(ownViews, ownStore) {
  views = ownViews;
  store = ownStore;
  Object.entries(views).forEach(([name, { label }], index) => {
    const open = () => go({ view: name, order: "", search: "" });
    byId("views").append(element("button", { value: name, onclick: open }, label, " ", element("kbd", {}, index + 1)));
    shortcuts[index + 1] = open;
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
  onkeydown = onKey;
  onpopstate = followAddress;
  // Leaving the page does not blur a box in which a tag is being typed.
  onbeforeunload = () => document.activeElement.blur();
  loadUndoSteps();
  followAddress();
}
