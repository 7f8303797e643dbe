// Shows how much of an upload has been sent, and refuses an oversized one before it starts.

document.addEventListener("change", ({ target }) => {
  const { mostBytes, mostFiles, tooLarge } = target.dataset;
  if (!mostBytes) return;
  const bytes = [...target.files].reduce((sum, file) => sum + file.size, 0);
  const tooMany = target.files.length > Number(mostFiles) ? `Put more than ${mostFiles} files in one zip.` : "";
  target.setCustomValidity(bytes > Number(mostBytes) ? tooLarge : tooMany);
  target.reportValidity();
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("progress");
  if (bar && detail.total) bar.value = detail.loaded / detail.total;
});
