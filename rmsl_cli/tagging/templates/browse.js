// The views that look through the catalogue: photos, keywords, answers and doubts.
const pageSize = Number(document.body.dataset.page);
let catalogue = null;

// The catalogue's chips, and one for each verdict that has none.
function withVerdicts() {
  const photos = new Map(catalogue.photos.map((photo) => [photo.id, { ...photo, chips: [...photo.chips] }]));
  for (const { photo, tag, present } of verdicts.values()) {
    const chips = photos.get(photo)?.chips;
    if (present !== null && chips && !chips.some((chip) => chip.tag === tag)) chips.push({ tag });
  }
  return [...photos.values()];
}

// One card for each pair that passes the test.
function pairs(test) {
  return withVerdicts().flatMap((photo) => photo.chips
    .filter((chip) => (!place.tag || chip.tag === place.tag) && test(photo, chip))
    .map((chip) => ({ ...photo, chips: [chip] })));
}

function sorted(cards) {
  const thresholds = new Map(catalogue.classes.map((tag, number) => [tag, catalogue.thresholds[number]]));
  const unanswered = (card) => card.chips.filter((chip) => answerOf(card, chip) === null && "probability" in chip);
  const key = {
    // A picture's digest is as good as a random number, and outlasts a reload.
    shuffled: (card) => parseInt(card.id.slice(0, 8), 16),
    surest: (card) => -Math.max(0, ...unanswered(card).map((chip) => chip.probability)),
    unsure: (card) => Math.min(1, ...unanswered(card).map((chip) => Math.abs(chip.probability - thresholds.get(chip.tag)))),
  }[place.order];
  if (!key) return cards;
  return cards.map((card) => ({ card, key: key(card) })).sort((a, b) => a.key - b.key).map(({ card }) => card);
}

function browsingView(label, cards, about, canAdd = false) {
  async function load() {
    catalogue = await store.catalogue();
    const text = place.search.trim().toLowerCase();
    const matches = sorted(cards().filter((card) => card.name.toLowerCase().includes(text)));
    const lastPage = Math.max(0, Math.ceil(matches.length / pageSize) - 1);
    const page = Math.min(Number(place.page) || 0, lastPage);
    const shown = matches.slice(page * pageSize, (page + 1) * pageSize);
    const first = page * pageSize + 1;
    byId("range").value = shown.length ? `${first} to ${first + shown.length - 1} of ${matches.length}` : "None";
    byId("previous").disabled = page === 0;
    byId("next").disabled = page === lastPage;
    byId("previous").onclick = () => go({ page: page - 1 });
    byId("next").onclick = () => go({ page: page + 1 });
    const tags = new Set([...catalogue.classes, ...[...verdicts.values()].filter((each) => each.present !== null).map((each) => each.tag)]);
    return { photos: shown, tags: [...tags], about: about() };
  }
  return { label, load, canAdd, askedBy: "browse", prompt: () => [label], allTags: "All tags" };
}

function newestAnswersFirst() {
  const timeOf = (card) => verdicts.get(pairKey(card.id, card.chips[0].tag))?.time ?? "";
  return pairs((photo, chip) => answerOf(photo, chip) !== null).sort((a, b) => timeOf(b).localeCompare(timeOf(a)));
}

const browsingViews = {
  photos: browsingView(
    "Photos",
    () => (place.tag ? pairs(() => true) : withVerdicts()),
    () => `Keywords are blue. ${catalogue.summary}`,
    true,
  ),
  keywords: browsingView(
    "Keywords",
    () => pairs((photo, chip) => answerOf(photo, chip) ?? chip.isKeyword),
    () => catalogue.summary,
  ),
  answers: browsingView(
    "Answers",
    newestAnswersFirst,
    () => (catalogue.waiting ? `Kept for photos that are not here: ${counted(catalogue.waiting, "answer")}.` : ""),
  ),
  doubts: browsingView(
    "Doubts",
    () => pairs((photo, chip) => chip.doubt),
    () => "Your other answers speak against these. Most are right, but unusual.",
  ),
};
