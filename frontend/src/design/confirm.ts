import { useDialog } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { useAttempt } from '@/api/requests'

/** Asks before deleting. The dialog stays open if the deletion fails. */
export function useConfirmedDelete() {
  const { t } = useI18n()
  const dialog = useDialog()
  const attempt = useAttempt()
  return (title: string, content: string, remove: () => Promise<unknown>, verb = t('common.delete')) => {
    const asking = dialog.error({
      title,
      content,
      showIcon: false,
      closable: false,
      style: { overflowWrap: 'anywhere' },
      positiveText: verb,
      negativeText: t('common.cancel'),
      positiveButtonProps: { size: 'medium' },
      negativeButtonProps: { size: 'medium' },
      async onPositiveClick() {
        if (asking.loading) return false
        asking.loading = true
        const removed = await attempt(remove)
        asking.loading = false
        return removed
      },
    })
  }
}
