import { useI18n } from 'vue-i18n'

import type { Place } from '@/api/types'

interface Placed {
  heading: string[]
  page: number | null
  location: Place
  document?: string
}

/** Without those that only repeat the name of the file, the inner file or the sheet. */
export function ownHeadings({ heading, document, location: { part, sheet } }: Placed): string[] {
  const stem = document
    ?.split('/')
    .at(-1)
    ?.replace(/\.[^.]*$/, '')
    .replaceAll('_', ' ')
  return heading.filter((text) => ![stem, part, sheet].includes(text))
}

/** Names the inner file, and the page, slide or sheet: "budget.xlsx · Sheet Travel". */
export function useLeaf() {
  const { t } = useI18n()
  return ({ page, location: { part, slide, sheet } }: Placed) =>
    joined(
      part,
      slide ? t('common.slide', { slide }) : page && t('common.page', { page }),
      sheet && t('common.sheet', { sheet }),
    )
}

/** Says where in its document a passage stands: "Leave › Annual leave · Page 2". */
export function usePlace() {
  const { t } = useI18n()
  const leaf = useLeaf()
  return (passage: Placed) => {
    const { firstRow: first, lastRow: last } = passage.location
    const rows = first && t(first === last ? 'common.row' : 'common.rows', { first, last })
    return joined(ownHeadings(passage).join(' › '), leaf(passage), rows)
  }
}

function joined(...parts: unknown[]): string {
  return parts.filter(Boolean).join(' · ')
}
