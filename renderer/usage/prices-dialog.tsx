import { Fragment, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem, type Problem } from '#shared/errors.ts'
import { PRICE_LINE, priceParts } from '#shared/prices.ts'
import type { Settings } from '#shared/settings.ts'
import { api } from '../engine/api.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { TextField } from '../ui/text-field.tsx'
import styles from './usage.module.css'

const KINDS = ['inputTokens', 'cachedTokens', 'outputTokens', 'cacheWrite'] as const

/** Takes full-width digits, and a comma or a Chinese full stop for the decimal point. `1,500` could mean two things, and stays wrong. */
function lineOf(model: string, amounts: string[]): string {
  const [input, cached, output, cacheWrite] = amounts.map((amount) =>
    amount
      .normalize('NFKC')
      .trim()
      .replace(/。|(?<=^0?),|,(?!\d{3}$)/, '.'),
  )
  return `${model} = ${input}, ${cached}, ${output}${cacheWrite ? `, write ${cacheWrite}` : ''}`
}

/** A line for each model that has been used or has a price. */
export function PricesDialog({
  models,
  settings,
  onClose,
}: {
  models: string[]
  settings: Settings
  onClose: () => void
}): ReactNode {
  const { t } = useTranslation()
  const [prices, setPrices] = useState(
    () =>
      new Map([
        ...models.map((model): [string, string[]] => [model, KINDS.map(() => '')]),
        ...settings.prices.map(priceParts).map(([model, ...amounts]): [string, string[]] => [model!, amounts]),
      ]),
  )
  const [currency, setCurrency] = useState(settings.currency)
  const [faulty, setFaulty] = useState<string>()
  const [refusal, setRefusal] = useState<Problem>()

  async function save(): Promise<void> {
    const filled = [...prices].filter(([, amounts]) => amounts.some((amount) => amount.trim() !== ''))
    const [wrong] = filled.find((entry) => !PRICE_LINE.test(lineOf(...entry))) ?? []
    setFaulty(wrong)
    if (wrong !== undefined) return
    await api.setSetting('currency', currency)
    await api.setSetting(
      'prices',
      filled.map((entry) => lineOf(...entry)),
    )
    onClose()
  }

  return (
    <Dialog wide title={t('usage.pricesTitle')} onClose={onClose}>
      <form
        className={styles.form}
        onSubmit={(event) => {
          event.preventDefault()
          save().catch((error: unknown) => setRefusal(toProblem(error)))
        }}
      >
        <p className="dim">{t('usage.pricesHint')}</p>
        <div className={`scroll ${styles.prices}`}>
          {(['by.model', ...KINDS] as const).map((name) => (
            <span key={name} className="caption">
              {t(`usage.${name}`)}
            </span>
          ))}
          {Array.from(prices, ([model, amounts], line) => (
            <Fragment key={model}>
              <span className="clip">{model}</span>
              {KINDS.map((kind, index) => (
                <TextField
                  key={kind}
                  autoFocus={line + index === 0}
                  label={`${model}: ${t(`usage.${kind}`)}`}
                  placeholder=""
                  inputMode="decimal"
                  aria-invalid={model === faulty}
                  value={amounts[index]}
                  onChange={(amount) => setPrices(new Map(prices).set(model, amounts.with(index, amount)))}
                />
              ))}
            </Fragment>
          ))}
        </div>
        {faulty !== undefined && (
          <p role="alert" data-tone="failed">
            {t('usage.badPrice', { model: faulty })}
          </p>
        )}
        {refusal && <Refusal problem={refusal} />}
        <footer>
          {t('settings.currency.label')}
          <TextField
            label={t('settings.currency.label')}
            placeholder=""
            maxLength={4}
            value={currency}
            onChange={setCurrency}
          />
          <span className="dim">{t('usage.currencyHint')}</span>
          <Button primary type="submit">
            {t('usage.save')}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
