// A window with none of the app's guards: what a page may do here is up to the page.
const { app, BrowserWindow, session } = require('electron')

void app.whenReady().then(() => {
  session.defaultSession.setSpellCheckerLanguages([])
  return new BrowserWindow({ width: 1280, height: 800, useContentSize: true }).loadURL('about:blank')
})
