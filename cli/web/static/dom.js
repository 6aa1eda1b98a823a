// Setting controls from the state. Each leaves alone what is already right, so that drawing again
// does not disturb an open menu.

export function setValue(id, value) {
  if (byId(id).value !== `${value}`) byId(id).value = value;
}

/** Unlike `disabled`, this keeps the keyboard's focus on a button. */
export const setEnabled = (id, isEnabled) => byId(id).setAttribute("aria-disabled", !isEnabled);

export const setShown = (id, isShown) => (byId(id).hidden = !isShown);

export const setContent = (id, ...children) => redraw(byId(id), children);

export const setChoices = (id, values) =>
  setContent(id, ...Array.from(values, (value) => element("option", {}, `${value}`)));

export const classes = (...names) => names.filter(Boolean).join(" ");

const revealed = new WeakMap();

/** Scroll a box sideways to a part of it, if that is not the one that it last went to. */
export function reveal(box, part, identity) {
  if (!part || revealed.get(box) === identity) return;
  revealed.set(box, identity);
  const [inner, outer] = [part, box].map((node) => node.getBoundingClientRect());
  const isInSight = inner.left >= outer.left && inner.right <= outer.right;
  if (!isInSight) box.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
}
