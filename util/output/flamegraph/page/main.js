// Starts the page.
/* global Page, Profile, part, unpack */
"use strict";

unpack(part("#profile").textContent || "").then(packed => {
	part("#profile").remove();
	const page = new Page(new Profile(JSON.parse(part("#settings").textContent || ""), packed));
	// For the console and for tests, which want figures that are not rounded.
	Object.assign(window, { page });
	document.body.setAttribute("aria-busy", "false");
	part("#graph").focus();
}).catch(error => {
	part("#summary").textContent = `This page is damaged, or the browser is from before 2023: ${error}`;
	throw error;
});
