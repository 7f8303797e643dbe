// Behaviour that any page asks for with a data attribute.

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
  if (target.closest("[data-print]")) window.print();
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

// A progress card polls until the reply no longer holds one; the finished page then replaces it all.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "job-progress" || detail.xhr.status >= 500) return;
  const reply = new DOMParser().parseFromString(detail.serverResponse, "text/html");
  if (!reply.getElementById("job-progress")) {
    detail.shouldSwap = false;
    window.location.reload();
  }
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const aborted = detail.xhr.readyState === XMLHttpRequest.UNSENT;
  if (!aborted) document.getElementById("request-failed").hidden = Boolean(detail.successful);
});
