import i18next from 'i18next'
import { initReactI18next } from 'react-i18next'
import * as en from '#shared/locales/en.ts'
import * as zh from '#shared/locales/zh.ts'

declare module 'i18next' {
  interface CustomTypeOptions {
    resources: { translation: typeof en }
  }
}

void i18next.use(initReactI18next).init({
  lng: 'en',
  resources: { en: { translation: en }, zh: { translation: zh } },
  // React writes text as text.
  interpolation: { escapeValue: false },
  // A missing or empty text shows as its key, which is easy to overlook.
  saveMissing: true,
  missingKeyHandler: (_languages, _namespace, key) => reportError(new Error(`No text for ${key}`)),
})
