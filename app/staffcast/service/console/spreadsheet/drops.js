// Files may be dropped anywhere: a near miss would make the browser leave the page and lose the key.

const takers = new WeakMap();

/** While `card` is on the page, it gets every drop. */
export function acceptDrops(card, onFiles) {
  takers.set(card, onFiles);
}

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const card = document.querySelector(".upload");
    card?.classList.toggle("over", type === "dragover");
    if (card && type === "drop") takers.get(card)([...event.dataTransfer.files]);
  });
}
