import { Building2, Globe, Lock, UsersRound } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import type { Visibility } from '@/api/types'

/** Who may ask about a collection or a data source. */
export interface Audience {
  visibility: Visibility
  groups: string[]
}

/** Groups stay ticked while a wider choice is tried out, but only a private audience is saved with them. */
export function asSaved({ visibility, groups }: Audience): Audience {
  return { visibility, groups: visibility === 'private' ? groups : [] }
}

export function audienceIcon({ visibility, groups }: Audience) {
  return { public: Globe, 'signed-in': Building2, private: groups.length ? UsersRound : Lock }[visibility]
}

export function useNameList() {
  const { locale } = useI18n()
  return (names: string[]) => new Intl.ListFormat(locale.value).format(names)
}

export function useAudienceText() {
  const { t } = useI18n()
  const list = useNameList()
  return ({ visibility, groups }: Audience) => {
    if (visibility !== 'private') return t(`people.audience.${visibility}Text`)
    return groups.length ? t('people.audience.groupsText', { groups: list(groups) }) : t('people.audience.closedText')
  }
}
