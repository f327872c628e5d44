"use strict";

const STORIES_AT_ONCE = 50;
const COMMON_ENTITIES = 14;

const byId = (id) => document.getElementById(id);
const stories = JSON.parse(byId("data").textContent);
const fold = (text) => text.normalize("NFKD").replace(/[\p{M}.]/gu, "").toLowerCase().trim();
const counted = (number, one, many) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
let waiting = []; // stories that pass the filter and are not drawn yet

// Strings among the children become text nodes. Nothing on this page is parsed as HTML.
function element(tag, properties, children = []) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) node.append(child);
  return node;
}

const note = (text) => element("span", { className: "note" }, [text]);

function entityButton(entity, className) {
  const onclick = () => {
    byId("filter").value = entity.key;
    filter();
  };
  return element("button", { className, onclick, title: `${entity.name} (${entity.type})` }, [entity.name]);
}

function entityRow(entity) {
  const bar = element("span", { className: "bar" });
  bar.style.setProperty("--salience", `${100 * entity.salience}%`);
  const className = `${entity.type} ${entity.focused ? "focused" : ""}`;
  return element("li", { className }, [entityButton(entity, ""), bar, note(entity.salience.toFixed(2))]);
}

function marked(article, field) {
  const points = Array.from(field === 0 ? article.title : article.body); // offsets count code points, not UTF-16 units
  const mentions = article.entities
    .flatMap((entity) => entity.mentions.map(([where, start, end]) => ({ where, start, end, entity })))
    .filter((mention) => mention.where === field)
    .sort((one, other) => one.start - other.start);
  const pieces = [];
  let position = 0;
  for (const { start, end, entity } of mentions) {
    if (start < position) continue;
    const properties = { className: `${entity.type} ${entity.focused ? "" : "named"}`, title: entity.key };
    const name = element(entity.focused ? "mark" : "span", properties, [points.slice(start, end).join("")]);
    pieces.push(points.slice(position, start).join(""), name);
    position = end;
  }
  return [...pieces, points.slice(position).join("")];
}

function articleView(article) {
  const lang = article.language ?? "";
  const link = /^https?:\/\//i.test(article.url ?? "") && element("a", { href: article.url }, [article.url]);
  return element("article", {}, [
    element("ul", { className: "entities", lang }, article.entities.map(entityRow)),
    element("h3", { lang }, marked(article, 0)),
    element("p", { className: "text", lang }, marked(article, 1)),
    element("div", { className: "note" }, [article.id, link && " · ", link]),
  ]);
}

function articleRow(article, open) {
  const facts = [
    article.source,
    article.published?.slice(0, 10),
    article.copies && `copy of ${article.copies}`,
    article.embargoed && `embargoed until ${article.embargoed}`,
  ];
  const headline = article.title || Array.from(article.body.slice(0, 240)).slice(0, 100).join("") + "…";
  const summary = element("summary", {}, [
    element("span", { lang: article.language ?? "" }, [headline]),
    note(facts.filter(Boolean).join(" · ")),
  ]);
  const row = element("details", { open }, [summary, open && articleView(article)]);
  // An article's text is drawn when it is first opened, which keeps a page of thousands quick.
  row.ontoggle = () => row.children.length === 1 && row.append(articleView(article));
  return row;
}

function storyView({ story, articles }, isFirst) {
  const days = articles.map((article) => article.published?.slice(0, 10)).filter(Boolean).sort();
  const size = counted(story.articles.length, "article", "articles");
  const facts = [
    articles.length < story.articles.length ? `${articles.length} of ${size}` : size,
    [...new Set([days[0], days.at(-1)])].join(" to "),
  ];
  const label = element("span", { lang: articles[0].language ?? "", title: story.id }, [story.label || "Untitled"]);
  const rows = articles.map((article, place) => articleRow(article, isFirst && place === 0));
  return element("section", {}, [element("h2", {}, [label, note(facts.filter(Boolean).join(" · "))]), ...rows]);
}

function drawMore() {
  const list = byId("stories");
  for (const found of waiting.splice(0, STORIES_AT_ONCE)) list.append(storyView(found, !list.hasChildNodes()));
  byId("more").hidden = waiting.length === 0;
}

function filter() {
  const typed = byId("filter").value.trim();
  const sought = fold(typed);
  const anywhere = !byId("focused").checked;
  const matches = (entity) =>
    (anywhere || entity.focused) &&
    (entity.key === typed || (entity.folded ??= fold([entity.name, ...entity.variants].join("\n"))).includes(sought));
  waiting = stories
    .map((story) => ({ story, articles: story.articles.filter((article) => !sought || article.entities.some(matches)) }))
    .filter((found) => found.articles.length);
  const articles = waiting.reduce((total, found) => total + found.articles.length, 0);
  byId("count").value = `${counted(waiting.length, "story", "stories")}, ${counted(articles, "article", "articles")}`;
  byId("stories").replaceChildren();
  drawMore();
  scrollTo(0, 0);
}

function commonEntities() {
  const tally = new Map();
  for (const entity of stories.flatMap((story) => story.articles).flatMap((article) => article.entities)) {
    if (entity.focused) tally.set(entity.key, { entity, times: 0, ...tally.get(entity.key) }).get(entity.key).times++;
  }
  return [...tally.values()].sort((one, other) => other.times - one.times).slice(0, COMMON_ENTITIES);
}

byId("common").append(...commonEntities().map(({ entity }) => entityButton(entity, `chip ${entity.type}`)));
byId("filter").oninput = byId("focused").onchange = filter;
byId("more").onclick = drawMore;
filter();
