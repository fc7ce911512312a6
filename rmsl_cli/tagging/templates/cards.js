// Every view is a grid of cards. A card is a <figure> with a photo, and with a chip, an <li>, for
// each tag to judge. These two maps lead from the elements to the data behind them.
const photoOfCard = new WeakMap();
const factsOfChip = new WeakMap();
// The keys of the pairs that were skipped in this round.
const skipped = new Set();
// The chip or card on which the keys act. The browser's own focus may be in a menu.
let cursor = null;
// The name of the view that made the cards. While another loads, it is not that of the place.
let cardsView = "";

const cardOf = (node) => node.closest("figure");
const photoOf = (node) => photoOfCard.get(cardOf(node));
const tagOf = (chip) => factsOfChip.get(chip).tag;
const chipsIn = (node) => [...node.querySelectorAll("li")];
const allCards = () => [...byId("cards").children];
const shownCards = () => allCards().map((card) => photoOfCard.get(card));

function findChip(photoId, tag) {
  return chipsIn(byId("cards")).find((chip) => photoOf(chip).id === photoId && tagOf(chip) === tag);
}

function makeButton(label, key, tag, action) {
  const onclick = onFirstClick(action);
  const properties = { className: label.toLowerCase(), ariaLabel: `${label}: ${tag}`, tabIndex: -1, onclick };
  return element("button", properties, label, element("kbd", {}, key));
}

function makeChip(facts) {
  const chip = element("li", { tabIndex: -1, onfocus: () => moveCursor(chip) });
  factsOfChip.set(chip, facts);
  const name = element("b", { onclick: () => go({ tag: facts.tag }) }, facts.tag);
  const note = element("i");
  chip.append(
    element("span", {}, name, " ", note),
    makeButton("Yes", "Y", facts.tag, () => clickAnswer(chip, true)),
    makeButton("No", "N", facts.tag, () => clickAnswer(chip, false)),
  );
  if (currentView().skip) {
    chip.append(makeButton("Skip", "S", facts.tag, () => views[cardsView].skip(chip, { scrolls: false })));
  }
  return chip;
}

// Outside a round of questions, a second click on the same button takes the answer back.
function clickAnswer(chip, present) {
  const isPressed = verdictOf(photoOf(chip).id, tagOf(chip))?.present === present;
  const takesBack = isPressed && !views[cardsView].isRound;
  judge(chip, takesBack ? null : present, { scrolls: false });
}

function makeCard(photo) {
  const loading = currentView().isRound ? "eager" : "lazy";
  const image = element("img", { loading, src: store.picture(photo, "small"), alt: photo.name });
  const enlarge = onFirstClick(() => {
    moveCursorInto(card);
    go({ zoom: photo.id });
  });
  const card = element(
    "figure",
    { tabIndex: -1 },
    element("button", { className: "picture", title: "Enlarge", tabIndex: -1, onclick: enlarge }, image),
    element("figcaption", { title: photo.name }, photo.name),
    element("ul", {}, ...photo.chips.map(makeChip)),
  );
  photoOfCard.set(card, photo);
  if (currentView().canAdd) card.append(makeTagBox(photo));
  return card;
}

function makeTagBox(photo) {
  const box = element("input", { placeholder: "Add a tag", ariaLabel: `Add a tag to ${photo.name}`, tabIndex: -1 });
  box.setAttribute("list", "names");
  box.onfocus = () => moveCursorInto(cardOf(box));
  box.onblur = () => addTypedTag(box);
  box.onkeydown = ({ key, isComposing }) => {
    if (key === "Enter" && !isComposing) addTypedTag(box);
    if (key === "Escape") box.value = "";
  };
  return box;
}

function addTypedTag(box) {
  const typed = box.value.normalize("NFC").trim().replace(/\s+/g, " ");
  if (!typed) return;
  const card = cardOf(box);
  const photo = photoOf(box);
  box.value = "";
  giveAnswer(cardsView, photo, typed, true, async (taken) => {
    const tag = await taken.catch((error) => {
      // Give the text back, unless something new has been typed meanwhile.
      if (!box.value) box.value = typed;
      throw error;
    });
    if (!findChip(photo.id, tag)) card.querySelector("ul").append(makeChip({ tag }));
    repaint();
  });
}

function showCards(photos) {
  cardsView = place.view;
  byId("cards").replaceChildren(...photos.map(makeCard));
  const tags = new Set(photos.flatMap((photo) => photo.chips.map((chip) => chip.tag)));
  byId("prompt").replaceChildren(...currentView().prompt([...tags]));
  repaint();
}

function stateOf(chip) {
  const facts = factsOfChip.get(chip);
  const answer = answerOf(photoOf(chip), facts);
  if (answer !== null) return answer ? "accepted" : "rejected";
  if (skipped.has(pairKey(photoOf(chip).id, facts.tag))) return "skipped";
  return facts.isKeyword ? "keyword" : "open";
}

function noteOf(facts, state) {
  if (facts.doubt === "wrong" && state === "accepted") return "doubted";
  if (facts.doubt === "missing" && state === "rejected") return "perhaps missing";
  return facts.probability === undefined ? "" : `${Math.round(100 * facts.probability)}%`;
}

function repaint() {
  for (const chip of chipsIn(byId("cards"))) {
    const state = stateOf(chip);
    chip.dataset.state = state;
    chip.querySelector("i").textContent = noteOf(factsOfChip.get(chip), state);
    chip.querySelector(".yes").ariaPressed = state === "accepted";
    chip.querySelector(".no").ariaPressed = state === "rejected";
  }
  store.repaint();
}

function moveCursor(node) {
  if (cursor) cursor.tabIndex = -1;
  cursor?.classList.remove("cursor");
  cursor = node;
  cursor.tabIndex = 0;
  cursor.classList.add("cursor");
}

function moveCursorInto(card) {
  if (!card.contains(cursor)) moveCursor(firstStop(card));
}

// After a click nothing scrolls, or another photo would slide under the pointer.
function focusChip(node, { scrolls = true } = {}) {
  if (!node) return;
  moveCursor(node);
  node.focus({ preventScroll: true });
  if (!scrolls) return;
  cardOf(node).scrollIntoView({ block: "nearest" });
  node.scrollIntoView({ block: "nearest" });
}

function isOnScreen(node) {
  const { top, bottom } = node.getBoundingClientRect();
  const middle = (top + bottom) / 2;
  return middle > 0 && middle < document.querySelector("footer").getBoundingClientRect().top;
}

const imageOf = (node) => cardOf(node).querySelector("img");

// Whether the person can see the cursor. If not, it comes to a photo that they can see.
function hasCursorInSight() {
  if (!cursor?.isConnected) return false;
  // A card with very many chips is taller than the screen.
  const isTall = cardOf(cursor).offsetHeight > innerHeight / 1.5;
  if (isOnScreen(imageOf(cursor)) || (isTall && isOnScreen(cursor))) return true;
  focusChip(firstStop(allCards().find((card) => isOnScreen(imageOf(card)))) ?? cursor);
  announce("The marked photo was out of sight. The keys now act on this one.");
  return false;
}

// The places in a card where the cursor stops: its chips, or the card itself if it has none.
function stopsIn(card) {
  const chips = chipsIn(card);
  return chips.length ? chips : [card];
}

function firstStop(card) {
  return card ? stopsIn(card)[0] : undefined;
}

// `step` is 1 for the stop after the cursor, and -1 for the one before it.
function nextStop(step) {
  const stops = allCards().flatMap(stopsIn);
  return stops[stops.indexOf(cursor) + step];
}

function stopInNextRow(step) {
  const cards = allCards();
  const perRow = cards.filter((card) => card.offsetTop === cards[0].offsetTop).length;
  return firstStop(cards[cards.indexOf(cardOf(cursor)) + step * perRow]);
}

const isSaving = (chip) => chip.ariaBusy === "true";
const isOpen = (chip) => chip.dataset.state === "open" && !isSaving(chip);
const isDone = (chip) => chip.dataset.state !== "open" && !isSaving(chip);

// The first open chip after this one, going round to the start.
function nextOpenChip(chip, chips) {
  return chips.slice(chips.indexOf(chip)).find(isOpen) ?? chips.find(isOpen);
}

// Marks a chip as being saved, and moves on at once so that the next key need not wait for that.
// Returns the action for the queue, which takes the promise that the chip is saved.
function settle(chip, { movesOn, scrolls }) {
  const { isRound } = views[cardsView];
  chip.ariaBusy = true;
  moveCursor(chip);
  if (movesOn) focusChip(isRound ? nextOpenChip(chip, chipsIn(byId("cards"))) : nextStop(1), { scrolls });
  return async (saved) => {
    try {
      await saved;
    } catch (error) {
      if (chip.isConnected) focusChip(chip);
      throw error;
    } finally {
      chip.ariaBusy = false;
    }
    repaint();
    // The cards may have been replaced meanwhile, by a round that asks the same.
    const chips = chipsIn(byId("cards"));
    if (currentView().isRound && chips.length && chips.every(isDone)) await show({ isUnasked: true });
  };
}

// Before its photo has come, and there was time to see it, nobody can have judged a chip.
function canJudge(chip) {
  return !isGlancing && imageOf(chip).complete;
}

// When no chip is left to move on to, a further key was meant for the cards that are coming.
function isLeftBehind(chip) {
  if (isSaving(chip)) return isLoading || views[cardsView].isRound;
  return isLoading && ["accepted", "rejected", "skipped"].includes(chip.dataset.state);
}

function judge(chip, present, { scrolls = true } = {}) {
  if (!canJudge(chip)) return;
  const finish = settle(chip, { movesOn: present !== null, scrolls });
  giveAnswer(cardsView, photoOf(chip), tagOf(chip), present, finish);
}
