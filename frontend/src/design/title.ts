import { useTitle } from '@vueuse/core'
import { useI18n } from 'vue-i18n'

export function usePageTitle(page: () => string | undefined) {
  const { t } = useI18n()
  useTitle(() => (page() ? t('common.pageTitle', { page: page() }) : t('common.product')), { restoreOnUnmount: false })
}
