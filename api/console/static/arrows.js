// A closed list reports every entry that the keys pass over as a choice. On this page a choice has
// effects, such as a new outcome, so only the entry that the user stops at counts: on Enter, or on leaving.

let isKeyDown = false;
// The list that the keys are moving through, and its value before that.
let browsed = null, before;

function settle() {
  const list = browsed;
  [browsed, isKeyDown] = [null, false];
  if (list?.isConnected && list.value !== before) list.dispatchEvent(new Event("change", { bubbles: true }));
}

function onKey({ key, target }) {
  if (["Enter", "Tab"].includes(key)) return settle();
  if (target.type !== "select-one") return;
  if (target !== browsed) before = target.value;
  isKeyDown = true;
  setTimeout(() => (isKeyDown = false));
}

function onChange(event) {
  browsed = isKeyDown ? event.target : null;
  if (browsed) event.stopPropagation();
}

// After the focus has moved, so that a form which is drawn anew can keep it.
const onLeaving = () => browsed && setTimeout(settle);

const listeners = { keydown: onKey, keypress: onKey, change: onChange, pointerdown: settle, focusout: onLeaving };
for (const [type, listener] of Object.entries(listeners)) addEventListener(type, listener, true);
