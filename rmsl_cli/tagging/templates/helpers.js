// Small routines that all of the page's scripts use. page.html says what each script does.
const byId = (id) => document.getElementById(id);
// The end of the queue of actions; see `enqueue`.
let pending = Promise.resolve();

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function counted(count, noun) {
  const word = count === 1 ? noun : `${noun}s`;
  return `${count.toLocaleString("en")} ${word}`;
}

// Shows an error at the top of the page. The empty text hides it.
function report(problem) {
  byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
}

function announce(text) {
  byId("status").value = text;
}

// Actions run in the order in which they were asked for, however fast the keys come.
function enqueue(action) {
  pending = pending.then(action).catch((error) => report(error.message));
  return pending;
}
