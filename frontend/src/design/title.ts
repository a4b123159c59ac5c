import { useTitle } from '@vueuse/core'
import { useI18n } from 'vue-i18n'

import { useSite } from './site'

export function usePageTitle(page: () => string | undefined) {
  const { t } = useI18n()
  const site = useSite()
  const title = () => {
    const name = site.name ?? t('common.product')
    return page() ? t('common.pageTitle', { page: page(), site: name }) : name
  }
  useTitle(title, { restoreOnUnmount: false })
}
