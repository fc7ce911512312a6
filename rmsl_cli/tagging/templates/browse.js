// The views that look through the catalogue: photos, keywords, answers and doubts.
const pageSize = Number(document.body.dataset.page);
// All photos, their chips and the verdicts, as `catalogue` in page.py describes them.
let catalogue = null;

// Copies of the catalogue's photos, with a chip added for each verdict that has none.
function photosWithVerdicts() {
  const photos = new Map();
  for (const photo of catalogue.photos) photos.set(photo.id, { ...photo, chips: [...photo.chips] });
  for (const { photo: id, tag, present } of verdicts.values()) {
    if (present === null || !photos.has(id)) continue;
    const { chips } = photos.get(id);
    if (!chips.some((chip) => chip.tag === tag)) chips.push({ tag });
  }
  return [...photos.values()];
}

const pairCard = (photo, chip) => ({ ...photo, chips: [chip], isPair: true });
const cardKey = (card) => (card.isPair ? pairKey(card.id, card.chips[0].tag) : card.id);

// The cards with these keys as they are now. One whose photo or tag is gone is left out.
function cardsOfKeys(keys) {
  const photos = new Map(photosWithVerdicts().map((photo) => [photo.id, photo]));
  const tags = new Set(knownTags());
  return keys.flatMap((key) => {
    const [id, ...words] = key.split(" ");
    const [photo, tag] = [photos.get(id), words.join(" ")];
    if (!photo || (tag && !tags.has(tag))) return [];
    if (!tag) return [photo];
    return [pairCard(photo, photo.chips.find((chip) => chip.tag === tag) ?? { tag })];
  });
}

// A card with a single chip for each photo and tag that pass the test and the page's tag filter.
function pairCards(test) {
  const cards = [];
  for (const photo of photosWithVerdicts()) {
    for (const chip of photo.chips) {
      const isChosen = !place.tag || chip.tag === place.tag;
      if (isChosen && test(photo, chip)) cards.push(pairCard(photo, chip));
    }
  }
  return cards;
}

function unansweredChips(card) {
  return card.chips.filter((chip) => answerOf(card, chip) === null && "probability" in chip);
}

// The function by whose value the cards are sorted, lowest first; or null to leave them as listed.
function sortKey(order) {
  if (order === "shuffled") {
    // A picture's digest is as good as a random number, and outlasts a reload.
    return (card) => parseInt(card.id.slice(0, 8), 16);
  }
  if (order === "surest") {
    return (card) => -Math.max(0, ...unansweredChips(card).map((chip) => chip.probability));
  }
  if (order === "unsure") {
    const thresholds = new Map(catalogue.classes.map((tag, index) => [tag, catalogue.thresholds[index]]));
    const margin = (chip) => Math.abs(chip.probability - thresholds.get(chip.tag));
    return (card) => Math.min(1, ...unansweredChips(card).map(margin));
  }
  return null;
}

function sorted(cards) {
  const keyOf = sortKey(place.order);
  if (!keyOf) return cards;
  const keys = new Map(cards.map((card) => [card, keyOf(card)]));
  return [...cards].sort((a, b) => keys.get(a) - keys.get(b));
}

// Returns the cards of the current page, and sets the controls that turn it. Answers change which
// cards there are and how they sort, so those that were shown keep their places, and the rest follow.
function paginate(cards) {
  const keys = [...new Set([...visit.listed, ...cards.map(cardKey)])];
  const lastPage = Math.max(0, Math.ceil(keys.length / pageSize) - 1);
  const page = Math.min(Math.max(0, parseInt(place.page, 10) || 0), lastPage);
  const first = page * pageSize;
  const end = Math.min(first + pageSize, keys.length);
  visit.listed = keys.slice(0, Math.max(end, visit.listed.length));
  byId("range").value = keys.length ? `${first + 1} to ${end} of ${keys.length}` : "None";
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === lastPage;
  byId("previous").onclick = () => go({ page: page - 1 });
  byId("next").onclick = () => go({ page: page + 1 });
  return cardsOfKeys(keys.slice(first, end));
}

// The catalogue's tags, and those that were typed since it was made.
function knownTags() {
  const tags = new Set(catalogue.classes);
  for (const { tag, present } of verdicts.values()) {
    if (present !== null) tags.add(tag);
  }
  return [...tags];
}

// `cards` and `about` are functions, since they need the catalogue that `load` fetches.
function browsingView({ label, cards, about, canAdd = false }) {
  async function load() {
    catalogue = await store.catalogue();
    const search = place.search.trim().toLowerCase();
    const matches = cards().filter((card) => card.name.toLowerCase().includes(search));
    return { photos: paginate(sorted(matches)), tags: knownTags(), about: about() };
  }
  return { label, load, canAdd, askedBy: "browse", prompt: () => [label], allTags: "All tags" };
}

function newestAnswersFirst() {
  const answered = pairCards((photo, chip) => answerOf(photo, chip) !== null);
  const timeOf = (card) => verdictOf(card.id, card.chips[0].tag)?.time ?? "";
  return answered.sort((a, b) => timeOf(b).localeCompare(timeOf(a)));
}

function aboutWaitingAnswers() {
  if (!catalogue.waiting) return "";
  return `Kept for photos that are not here: ${counted(catalogue.waiting, "answer")}.`;
}

const browsingViews = {
  photos: browsingView({
    label: "Photos",
    cards: () => (place.tag ? pairCards(() => true) : photosWithVerdicts()),
    about: () => `Keywords are blue. ${catalogue.summary}`,
    canAdd: true,
  }),
  keywords: browsingView({
    label: "Keywords",
    cards: () => pairCards((photo, chip) => answerOf(photo, chip) ?? chip.isKeyword),
    about: () => catalogue.summary,
  }),
  answers: browsingView({
    label: "Answers",
    cards: newestAnswersFirst,
    about: aboutWaitingAnswers,
  }),
  doubts: browsingView({
    label: "Doubts",
    cards: () => pairCards((photo, chip) => chip.doubt),
    about: () => "Your other answers speak against these. Most are right, but unusual.",
  }),
};
