// Shows how much of an upload has been sent, and refuses an oversized one before it starts.

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.mostBytes) return;
  const bytes = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(bytes > Number(target.dataset.mostBytes) ? target.dataset.tooLarge : "");
  target.reportValidity();
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("progress");
  if (bar && detail.total) bar.value = detail.loaded / detail.total;
});
