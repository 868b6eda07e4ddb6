import { changeLanguage } from 'i18next'
import { useEffect, useLayoutEffect } from 'react'
import { toProblem } from '#shared/errors.ts'
import { defaultSettings, languageOf } from '#shared/settings.ts'
import { useCall } from '../engine/queries.ts'
import { followMedia } from './media.ts'
import { useNavigation } from './navigation.ts'
import { warnForNow } from './notices.ts'

const useSystemIsDark = followMedia('(prefers-color-scheme: dark)')

export function useTheme(): 'light' | 'dark' {
  const theme = useCall('settings', []).data?.values.theme ?? 'system'
  const isDark = useSystemIsDark()
  if (theme !== 'system') return theme
  return isDark ? 'dark' : 'light'
}

/** Applies the theme and the language. Returns whether they are known, so that nothing flashes in the wrong ones. */
export function useAppearance(): boolean {
  const { data, error, isFetched } = useCall('settings', [])
  const theme = useTheme()
  const language = languageOf((data?.values ?? defaultSettings()).language, navigator.language)
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme
    document.documentElement.lang = language === 'zh' ? 'zh-Hans' : language
    void changeLanguage(language)
  }, [theme, language])

  // The screen of settings shows it in its place.
  const problem = useNavigation(({ place }) => place.screen === 'settings') ? undefined : data?.problem
  useEffect(() => problem && warnForNow(problem), [problem])
  useEffect(() => (error ? warnForNow(toProblem(error)) : undefined), [error])
  return isFetched
}
