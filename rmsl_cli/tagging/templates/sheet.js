// The contact sheet keeps answers in the browser, one item each, until they are downloaded.
const embedded = JSON.parse(byId("catalogue").value);
const photosById = new Map(embedded.photos.map((photo) => [photo.id, photo]));
const learnt = new Map(embedded.verdicts.map((verdict) => [pairKey(verdict.photo, verdict.tag), verdict]));
const storagePrefix = `rmsl-tag 2 ${location.pathname} `;
// By pair. They stay after a run has learnt them, so an older tab's download still has them all.
const edits = new Map();
let isKept = true;

function keep(edit) {
  const key = pairKey(edit.photo, edit.tag);
  edits.set(key, { ...edit, askedBy: "sheet", time: new Date().toISOString() });
  try {
    localStorage.setItem(storagePrefix + key, JSON.stringify(edits.get(key)));
  } catch {
    isKept = false;
  }
}

// Release f73527c kept a sheet's edits in one item, by the photos' names.
function takeOverReleasedEdits() {
  const key = `rmsl-tag 1 ${location.pathname} ${document.querySelector("h1").textContent}`;
  for (const [name, tag, present] of JSON.parse(localStorage.getItem(key) ?? "[]")) {
    const photo = embedded.photos.find((each) => each.name === name);
    if (photo) keep({ photo: photo.id, tag, present });
  }
  if (isKept) localStorage.removeItem(key);
}

function loadEdits() {
  try {
    takeOverReleasedEdits();
    if (isKept) edits.clear();
    for (const key of Object.keys(localStorage).filter((each) => each.startsWith(storagePrefix))) {
      const edit = JSON.parse(localStorage.getItem(key));
      // Those of other photos stay in the browser until their photos are back.
      if (photosById.has(edit.photo)) edits.set(pairKey(edit.photo, edit.tag), edit);
    }
  } catch {
    isKept = false;
  }
  verdicts.clear();
  [...learnt.values(), ...newEdits()].forEach(setVerdict);
}

function newEdits() {
  return [...edits].filter(([key, edit]) => {
    const old = learnt.get(key);
    return edit.time > (old?.time ?? "") && edit.present !== (old?.present ?? null);
  }).map(([, edit]) => edit);
}

function csvCell(text) {
  // As in rmsl's other files, an apostrophe keeps a spreadsheet from running a name.
  const safe = /^'*[=+@-]/.test(text) ? `'${text}` : text;
  return /[",;|\s]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function download() {
  loadEdits();
  const lines = [...verdicts.values()].map(({ photo, tag, present, askedBy, time }) => {
    const { name, digest } = photosById.get(photo);
    const said = present === null ? "" : String(Number(present));
    return `${[name, tag, said, digest, photo, askedBy, time].map(csvCell).join(",")}\n`;
  });
  const file = new Blob(["image,tag,present,digest,pixels,asked_by,time\n", ...lines], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: byId("download").dataset.file }).click();
}

async function discard() {
  if (!confirm("Discard the new answers on this sheet?")) return;
  for (const { photo, tag } of newEdits()) {
    edits.delete(pairKey(photo, tag));
    if (isKept) localStorage.removeItem(storagePrefix + pairKey(photo, tag));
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
    const known = [...embedded.classes, ...[...verdicts.values()].map((verdict) => verdict.tag)];
    const tag = known.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed;
    const previous = { present: verdicts.get(pairKey(photo, tag))?.present ?? null };
    keep({ photo, tag, present });
    return { tag, previous };
  },

  undo: (step, restored) => keep(restored),

  repaint() {
    const count = newEdits().length;
    const warning = isKept ? "" : ", which this browser will not keep";
    byId("edits").value = `You have ${counted(count, "new answer")}${warning}.`;
    byId("learning").hidden = byId("discard").disabled = !count;
    byId("download").disabled = !count && !learnt.size;
  },
};

byId("download").onclick = shortcuts.d = () => enqueue(download);
byId("discard").onclick = () => enqueue(discard);
shortcuts.x = press("discard");
// The sheet may be open twice.
onstorage = () => enqueue(() => {
  loadEdits();
  repaint();
});
start(browsingViews, sheetStore);
