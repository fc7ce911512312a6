// The answers that were given on the sheet, which the browser keeps, one item each. An edit has:
//   photo, tag, present   as in a verdict
//   id                    the browser's name, and the edit's number in that browser
//   knownUntil            the time of the last answer that rmsl-tag had when it wrote the sheet
//   isSent                true once a download has held this edit, or an earlier one of its pair
// rmsl-tag orders edits by `id` and `knownUntil`, in brought.py. Their `time` is only shown.
const embedded = JSON.parse(byId("catalogue").value);
const photosById = new Map(embedded.photos.map((photo) => [photo.id, photo]));
// By pair: the verdicts that rmsl-tag had when it wrote the sheet.
const learnt = new Map(embedded.verdicts.map((each) => [pairKey(each.photo, each.tag), each]));
const learntEdits = new Set(embedded.learntEdits);
const storagePrefix = `rmsl-tag 3 ${document.body.dataset.collection} ${location.pathname} `;
const editPrefix = `${storagePrefix}edit `;
// By pair. Edits stay after a run has learnt them, for any tab that still shows the older sheet.
const edits = new Map();
let author = { name: randomName(), editCount: 0 };
// False once the browser has refused to store something.
let canStore = true;

const learntAnswer = ({ photo, tag }) => learnt.get(pairKey(photo, tag))?.present ?? null;

function withStorage(action) {
  try {
    if (canStore) action();
  } catch {
    canStore = false;
  }
}

function storedItems(prefix) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  return keys.map((key) => [key, JSON.parse(localStorage.getItem(key))]);
}

function loadAuthor() {
  withStorage(() => (author = JSON.parse(localStorage.getItem(`${storagePrefix}author`)) ?? author));
}

function nextEditId() {
  loadAuthor();
  author.editCount += 1;
  withStorage(() => localStorage.setItem(`${storagePrefix}author`, JSON.stringify(author)));
  return `${author.name}/${String(author.editCount).padStart(9, "0")}`;
}

function storeEdit(edit) {
  const key = pairKey(edit.photo, edit.tag);
  edits.set(key, edit);
  withStorage(() => localStorage.setItem(editPrefix + key, JSON.stringify(edit)));
}

function keep({ photo, tag, present }, isSent = edits.get(pairKey(photo, tag))?.isSent ?? false) {
  const key = pairKey(photo, tag);
  // A slip that was undone before anyone heard of it is no edit.
  if (!isSent && present === learntAnswer({ photo, tag })) {
    edits.delete(key);
    withStorage(() => localStorage.removeItem(editPrefix + key));
    return;
  }
  const time = new Date().toISOString();
  storeEdit({ photo, tag, present, id: nextEditId(), knownUntil: embedded.knownUntil, isSent, time });
}

// Storage format 1 has a sheet's edits in one item, by the photos' names.
function takeOverNamedEdits() {
  const key = `rmsl-tag 1 ${location.pathname} ${document.querySelector("h1").textContent}`;
  for (const [name, tag, present] of JSON.parse(localStorage.getItem(key) ?? "[]")) {
    const photo = embedded.photos.find((each) => each.name === name);
    if (photo) keep({ photo: photo.id, tag, present });
  }
  if (canStore) localStorage.removeItem(key);
}

// Storage format 2 has them for all sheets at a path together, and tells new ones by their time.
function takeOverDatedEdits() {
  for (const [key, dated] of storedItems(`rmsl-tag 2 ${location.pathname} `)) {
    const edit = { ...dated, photo: embedded.storedIds[dated.photo] ?? dated.photo };
    if (!photosById.has(edit.photo)) continue;
    const isLater = edit.time > (learnt.get(pairKey(edit.photo, edit.tag))?.time ?? "");
    if (isLater && edit.present !== learntAnswer(edit)) keep(edit, true);
    if (canStore) localStorage.removeItem(key);
  }
}

function loadEdits() {
  withStorage(takeOverNamedEdits);
  withStorage(takeOverDatedEdits);
  withStorage(() => {
    const items = storedItems(editPrefix);
    edits.clear();
    for (const [, edit] of items) {
      // Those of other photos stay in the browser until their photos are back.
      if (photosById.has(edit.photo)) edits.set(pairKey(edit.photo, edit.tag), edit);
    }
  });
  loadAuthor();
  verdicts.clear();
  [...learnt.values(), ...newEdits()].forEach(setVerdict);
}

// The edits that rmsl-tag had not learnt when it wrote the sheet.
function newEdits() {
  return [...edits.values()].filter((edit) => !learntEdits.has(edit.id));
}
