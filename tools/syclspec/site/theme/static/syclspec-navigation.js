// Draws the sidebar from `syclspecPages`, which each build writes once for the whole site.
(() => {
  const root = new URL(document.documentElement.dataset.content_root, location);
  const pagePath = (url) => decodeURIComponent(url.pathname).replace(/index\.html$/, "");
  // A longer group stays folded unless it holds the current page.
  const MOST_UNFOLDED = 25;

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function item(entry) {
    const url = new URL("./" + entry.url, root);
    const words = entry.title.split(/(?<=_)/).flatMap((word) => [word, element("wbr")]);
    const link = element("a", { className: "reference", href: url }, ...words);
    const made = element("li", {}, link, list(entry.children));
    if (pagePath(url) === pagePath(location)) {
      made.className = "current current-page";
      link.ariaCurrent = "page";
    }
    return made;
  }

  function list(entries) {
    return entries.length ? element("ul", {}, ...entries.map(item)) : "";
  }

  function group({ title, children }) {
    const entries = list(children);
    if (!title) return entries;
    const open = children.length <= MOST_UNFOLDED || entries.querySelector(".current") !== null;
    const count = element("span", { className: "spec-count" }, children.length);
    return element("details", { open }, element("summary", { className: "caption" }, title, count), entries);
  }

  const sidebar = document.getElementById("syclspec-navigation");
  sidebar.replaceChildren(...syclspecPages.map(group));
  const current = sidebar.querySelector(".current");
  const scroller = sidebar.closest(".sidebar-scroll");
  const top = current ? current.getBoundingClientRect().top : 0;
  if (top > innerHeight * 0.9) scroller.scrollTo({ top: top - innerHeight / 2, behavior: "instant" });
})();
