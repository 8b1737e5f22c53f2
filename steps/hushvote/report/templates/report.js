const status = document.getElementById("status");

function say(message) {
  status.textContent = message;
  setTimeout(() => (status.textContent = ""), 2500);
}

// One player at a time. The event does not bubble, so it is caught on its way down.
document.addEventListener("play", (event) => {
  for (const player of document.querySelectorAll("audio")) if (player !== event.target) player.pause();
}, true);

for (const box of document.querySelectorAll(".show-intervals")) {
  box.addEventListener("change", () => box.closest(".table").classList.toggle("with-intervals", box.checked));
}

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", async () => {
    const text = await (await fetch(button.nextElementSibling.href)).text();
    try {
      await navigator.clipboard.writeText(text);
      say("Copied.");
    } catch {
      say("The browser did not allow copying; use save.");
    }
  });
}

// A table that does not fit is laid out as cards, so that no figure is ever cut at an edge.
function fitTables() {
  for (const table of document.querySelectorAll("table")) {
    table.classList.remove("cards");
    table.classList.toggle("cards", table.offsetWidth > table.parentElement.clientWidth);
  }
}
for (const change of ["resize", "change", "toggle"]) window.addEventListener(change, fitTables, true);
fitTables();
