import { useI18n } from 'vue-i18n'

import type { ToolInfo } from '@/api/types'
import { type Audience, useNameList } from '@/features/people/audience'

export const RISKS = ['low', 'medium', 'high'] as const
export const RISK_COLOURS = { low: 'muted', medium: 'warning', high: 'danger' }

/** A built-in tool is always on, and a plan's audience is chosen where it is published. */
export const hasSwitches = ({ origin }: ToolInfo) => origin !== 'built-in' && origin !== 'plan'

export function useToolWords() {
  const { t } = useI18n()
  const list = useNameList()
  return {
    origin: ({ origin, source }: Pick<ToolInfo, 'origin' | 'source'>) =>
      [t(`tools.origin.${origin}`), origin !== 'built-in' && source].filter(Boolean).join(' · '),
    audience({ visibility, groups }: Audience) {
      if (visibility !== 'private') return t(`tools.audience.${visibility}`)
      return groups.length ? t('tools.audience.groups', { groups: list(groups) }) : t('tools.audience.admins')
    },
  }
}

/** Names that were typed with commas, spaces or line breaks between them. */
export function namesIn(typed: string): string[] {
  return [...new Set(typed.split(/[\s,;，、]+/).filter(Boolean))]
}
