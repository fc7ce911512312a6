// A visit lasts from choosing a view, a tag, an order or a search until the next such choice. It
// outlasts turning the page, a reload and the Back button, since the browser's history names it.
//   listed      the keys of the cards that it has shown, in their order
//   positions   by page: the cursor's card and tag, and how far the page was scrolled
const MOST_VISITS = 20;
const visits = new Map(recall("visits", []).map((each) => [each.id, each]));
let visit = null;

function enterVisit(id) {
  visit = visits.get(id) ?? { id, listed: [], positions: {} };
  visits.delete(id);
  visits.set(id, visit);
}

function savePosition() {
  if (!visit || currentView().isRound || !cursor?.isConnected) return;
  const card = cardOf(cursor);
  const tag = cursor === card ? null : tagOf(cursor);
  visit.positions[Number(place.page)] = { card: cardKey(photoOf(card)), tag, scrollY };
  memorise("visits", [...visits.values()].slice(-MOST_VISITS));
}

// Returns the stop where the person left this page, or else the first, and scrolls there.
function restorePosition() {
  const position = visit.positions[Number(place.page)];
  scrollTo(0, position?.scrollY ?? 0);
  const card = allCards().find((each) => cardKey(photoOf(each)) === position?.card);
  if (!card) return firstStop(allCards()[0]);
  return chipsIn(card).find((chip) => tagOf(chip) === position.tag) ?? firstStop(card);
}
