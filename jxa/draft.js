// Saves a draft, and reads it back.
// Uses outgoing.js

function main(guard, wanted) {
  const Mail = guard.writing("drafts");
  const work = {};
  try {
    build(guard, Mail, wanted, work);
  } catch (error) {
    // Closing the window would lose a draft that is still on its way.
    if (error.fault === "unsaved") return failure("uncertain", error, work);
    tryToClose(work);
    return failure(work.isSaving && !error.fault ? "uncertain" : "refused", error, work);
  }
  tryToClose(work);
  return { outcome: "accepted", draft: work.draft };
}
