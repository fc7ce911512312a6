// Small routines that all of the page's scripts use. page.html says what each script does.
const byId = (id) => document.getElementById(id);
// The end of the queue of actions; see `enqueue`.
let pending = Promise.resolve();
// The end of what runs beside the queue; see `runBeside`.
let beside = Promise.resolve();
// The edits in the queue that the store has not heard of; see `enqueueEdit`.
let waitingEdits = 0;
// An error of something that ran beside the queue. Later answers must not sweep it away unread.
let lastingProblem = "";

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function counted(count, noun) {
  const word = count === 1 ? noun : `${noun}s`;
  return `${count.toLocaleString("en")} ${word}`;
}

// Shows an error until it is closed or something succeeds. The empty text hides it.
function report(problem) {
  const text = problem || lastingProblem;
  byId("problem").firstChild.textContent = text;
  byId("problem").hidden = !text;
}

function reportLasting(problem) {
  lastingProblem = problem;
  report(problem);
}

const STATUS_MILLISECONDS = 5000;
let statusTimer;

function announce(text) {
  byId("status").value = text;
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => (byId("status").value = ""), STATUS_MILLISECONDS);
}

// A handler that ignores the second click of a double click, under which the page may have changed.
function onFirstClick(action) {
  return (event) => {
    if (event.detail <= 1) action();
  };
}

// What this tab keeps across a reload.
const tabKey = (name) => `rmsl-tag ${name} ${location.pathname} ${document.body.dataset.collection}`;

function recall(name, otherwise) {
  try {
    return JSON.parse(sessionStorage.getItem(tabKey(name))) ?? otherwise;
  } catch {
    return otherwise;
  }
}

function memorise(name, value) {
  try {
    sessionStorage.setItem(tabKey(name), JSON.stringify(value));
  } catch {
    // The value then lasts until the page is reloaded.
  }
}

function randomName() {
  const bytes = crypto.getRandomValues(new Uint8Array(4));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Actions run in the order in which they were asked for, however fast the keys come.
function enqueue(action) {
  pending = pending.then(action).catch((error) => report(error.message));
  return pending;
}

// For an action that changes an answer. Until it is done, the browser asks before leaving the page.
function enqueueEdit(action) {
  waitingEdits += 1;
  return enqueue(action).then(() => (waitingEdits -= 1));
}

// For a long action that nothing else should wait for.
function runBeside(action) {
  beside = Promise.all([beside, action().catch((error) => reportLasting(error.message))]);
}
