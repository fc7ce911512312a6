// The contact sheet keeps answers in the browser, one item each, until they are downloaded.
const embedded = JSON.parse(byId("catalogue").value);
const photosById = new Map(embedded.photos.map((photo) => [photo.id, photo]));
// By pair: the verdicts that rmsl-tag had when it wrote the sheet.
const learnt = new Map(embedded.verdicts.map((each) => [pairKey(each.photo, each.tag), each]));
const storagePrefix = `rmsl-tag 2 ${location.pathname} `;
// By pair: the answers given in this browser. They stay after a run has learnt them, so that an
// older tab's download still has them all.
const edits = new Map();
// False once the browser has refused to store something.
let canStore = true;

function keep(edit) {
  const key = pairKey(edit.photo, edit.tag);
  edits.set(key, { ...edit, askedBy: "sheet", time: new Date().toISOString() });
  try {
    localStorage.setItem(storagePrefix + key, JSON.stringify(edits.get(key)));
  } catch {
    canStore = false;
  }
}

// Release f73527c kept a sheet's edits in one item, by the photos' names.
function takeOverReleasedEdits() {
  const key = `rmsl-tag 1 ${location.pathname} ${document.querySelector("h1").textContent}`;
  for (const [name, tag, present] of JSON.parse(localStorage.getItem(key) ?? "[]")) {
    const photo = embedded.photos.find((each) => each.name === name);
    if (photo) keep({ photo: photo.id, tag, present });
  }
  if (canStore) localStorage.removeItem(key);
}

function loadEdits() {
  try {
    takeOverReleasedEdits();
    if (canStore) edits.clear();
    for (const key of Object.keys(localStorage).filter((each) => each.startsWith(storagePrefix))) {
      const edit = JSON.parse(localStorage.getItem(key));
      // Those of other photos stay in the browser until their photos are back.
      if (photosById.has(edit.photo)) edits.set(pairKey(edit.photo, edit.tag), edit);
    }
  } catch {
    canStore = false;
  }
  verdicts.clear();
  [...learnt.values(), ...newEdits()].forEach(setVerdict);
}

// The edits that rmsl-tag has not learnt yet.
function newEdits() {
  return [...edits.values()].filter((edit) => {
    const old = learnt.get(pairKey(edit.photo, edit.tag)) ?? { time: "", present: null };
    return edit.time > old.time && edit.present !== old.present;
  });
}

function csvCell(text) {
  // As in rmsl's other files, an apostrophe keeps a spreadsheet from running a name.
  const safe = /^'*[=+@-]/.test(text) ? `'${text}` : text;
  return /[",;|\s]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

// A line of a verdicts file. An empty cell for `present` takes an answer back.
function csvLine({ photo, tag, present, askedBy, time }) {
  const { name, digest } = photosById.get(photo);
  let said = "";
  if (present !== null) said = present ? "1" : "0";
  const cells = [name, tag, said, digest, photo, askedBy, time];
  return `${cells.map(csvCell).join(",")}\n`;
}

function download() {
  loadEdits();
  const headings = "image,tag,present,digest,pixels,asked_by,time\n";
  const lines = [...verdicts.values()].map(csvLine);
  const file = new Blob([headings, ...lines], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: byId("download").dataset.file }).click();
}

async function discard() {
  if (!confirm("Discard the new answers on this sheet?")) return;
  for (const { photo, tag } of newEdits()) {
    edits.delete(pairKey(photo, tag));
    if (canStore) localStorage.removeItem(storagePrefix + pairKey(photo, tag));
  }
  setUndoSteps([]);
  await show();
}

const sheetStore = {
  picture: (photo, size) => photo[size],

  catalogue() {
    loadEdits();
    return embedded;
  },

  answer({ photo, tag: typed, present }) {
    const answeredTags = [...verdicts.values()].map((verdict) => verdict.tag);
    const known = [...embedded.classes, ...answeredTags];
    const tag = known.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed;
    const previous = { present: verdictOf(photo, tag)?.present ?? null };
    keep({ photo, tag, present });
    return { tag, previous };
  },

  undo: (step, restored) => keep(restored),

  repaint() {
    const count = newEdits().length;
    const warning = canStore ? "" : ", which this browser will not keep";
    byId("edits").value = `You have ${counted(count, "new answer")}${warning}.`;
    byId("learning").hidden = count === 0;
    byId("discard").disabled = count === 0;
    byId("download").disabled = count === 0 && learnt.size === 0;
  },
};

byId("download").onclick = () => enqueue(download);
byId("discard").onclick = () => enqueue(discard);
shortcuts.d = () => enqueue(download);
shortcuts.x = press("discard");
// The sheet may be open twice.
window.onstorage = () => enqueue(() => {
  loadEdits();
  repaint();
});
start(browsingViews, sheetStore);
