// An address that was shared on an earlier night leads to the page that it led to then.
"use strict";

/** Go to the archived page of the run that the address names, and say whether there is one. */
function leaveForArchive() {
  const run = new URLSearchParams(location.hash.slice(1)).get("run");
  // The page that had this name comes before the one that this team had under another name.
  const link =
    [...document.querySelectorAll("a[data-page-of]")].find(({ dataset }) => dataset.pageOf === run) ??
    [...document.querySelectorAll("a[data-run]")].find(({ dataset }) => dataset.run === run);
  if (link) location.replace(link.href + location.hash);
  return Boolean(link);
}

const renamed = document.getElementById("renamed");
if (!leaveForArchive() && renamed) location.replace(renamed.href + location.hash);
