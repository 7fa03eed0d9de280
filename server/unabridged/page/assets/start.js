// Starts whichever page this is.

addEventListener("unhandledrejection", (rejection) => report(rejection.reason));

async function start() {
  if (byId("data")) return SessionPage.start(fileSource());
  await takeToken();
  return byId("archive") ? startArchive() : SessionPage.start(serverSource());
}

start().catch(report);
