// The contact sheet needs no server: its answers leave the browser in a download.
function csvCell(text) {
  // As in rmsl's other files, an apostrophe keeps a spreadsheet from running a name.
  const safe = /^'*[=+@-]/.test(text) ? `'${text}` : text;
  return /[",;|\s]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

// A line of a verdicts file. An empty cell for `present` takes an answer back.
function csvLine({ photo, tag, present, id, knownUntil, time }) {
  const { name, digest } = photosById.get(photo);
  let said = "";
  if (present !== null) said = present ? "1" : "0";
  const cells = [name, tag, said, digest, photo, `sheet/${id}/${knownUntil}`, time];
  return `${cells.map(csvCell).join(",")}\n`;
}

// Puts the browser's name and the number of its last edit into the download's name in a text.
function withDownloadName(text) {
  const { suffix } = byId("download").dataset;
  const { collection } = document.body.dataset;
  const mark = `${author.name}-${String(author.editCount).padStart(4, "0")}`;
  return text.replace(collection + suffix, `${collection}-${mark}${suffix}`);
}

function download() {
  loadEdits();
  const sent = newEdits();
  if (!sent.length) return;
  for (const edit of sent) storeEdit({ ...edit, isSent: true });
  const headings = "image,tag,present,digest,pixels,asked_by,time\n";
  const file = new Blob([headings, ...sent.map(csvLine)], { type: "text/csv" });
  const name = withDownloadName(byId("download").dataset.file);
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}

// An edit that was downloaded is not deleted but reversed, so that the next download says so.
async function discard() {
  if (!confirm("Discard the new answers on this sheet?")) return;
  loadEdits();
  for (const edit of newEdits()) keep({ ...edit, present: learntAnswer(edit) });
  setUndoSteps([]);
  savePosition();
  await show();
}

const sheetStore = {
  picture: (photo, size) => photo[size],

  catalogue() {
    loadEdits();
    return embedded;
  },

  answer({ photo, tag: typed, present }) {
    const tag = knownTags().find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed;
    const previous = { present: verdictOf(photo, tag)?.present ?? null };
    keep({ photo, tag, present });
    return { tag, previous };
  },

  undo: (step, restored) => keep(restored),

  repaint() {
    const changes = newEdits();
    const warning = canStore ? "" : ", which this browser will not keep";
    byId("edits").value = changes.length ? `${counted(changes.length, "change")}${warning}` : "";
    byId("command").textContent = withDownloadName(byId("command").dataset.text);
    byId("discard").disabled = changes.every((edit) => edit.present === learntAnswer(edit));
    byId("download").disabled = !changes.length;
  },
};

byId("download").onclick = () => enqueue(download);
byId("discard").onclick = () => enqueueEdit(discard);
shortcuts.d = () => enqueue(download);
shortcuts.x = press("discard");
// The sheet may be open twice.
window.onstorage = () => enqueue(() => {
  loadEdits();
  repaint();
});
start(browsingViews, sheetStore);
