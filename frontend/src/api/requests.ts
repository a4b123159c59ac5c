import { useMessage } from 'naive-ui'
import { ref, shallowRef, watch, type WatchSource } from 'vue'
import { useI18n } from 'vue-i18n'

import { ApiError } from './client'
import { refusalText } from './refusals'

/** A mistake that the page found by itself. Its message is for the person. */
export class FormError extends Error {}

export function useErrorText() {
  const { t, locale } = useI18n()
  return (error: unknown): string => {
    if (error instanceof FormError) return error.message
    if (error instanceof ApiError) return refusalText(error, t, locale.value)
    return t('common.unreachable')
  }
}

/** Data that loads now and whenever `sources` change. A slow reply never overwrites a newer one. */
export function useLoaded<Data>(load: () => Promise<Data>, sources: WatchSource[] = []) {
  const data = shallowRef<Data>()
  const error = shallowRef<unknown>()
  const loading = ref(false)
  let latest = 0

  async function reload() {
    const turn = ++latest
    loading.value = true
    try {
      const loaded = await load()
      if (turn === latest) [data.value, error.value] = [loaded, undefined]
    } catch (failure) {
      if (turn === latest) error.value = failure
    } finally {
      if (turn === latest) loading.value = false
    }
  }

  watch(sources, reload)
  void reload()
  return { data, error, loading, reload }
}

/** A form's submission: one at a time, with the failure kept for showing beside the fields. */
export function useSubmission(action: () => Promise<unknown>) {
  const errorText = useErrorText()
  const busy = ref(false)
  const problem = ref('')

  async function submit() {
    if (busy.value) return
    busy.value = true
    problem.value = ''
    try {
      await action()
    } catch (error) {
      problem.value = errorText(error)
    } finally {
      busy.value = false
    }
  }

  return { busy, problem, submit }
}

/** Runs an action that has no form, shows its failure as a toast, and tells whether it worked. */
export function useAttempt() {
  const errorText = useErrorText()
  const toast = useMessage()
  return async (action: () => Promise<unknown>): Promise<boolean> => {
    try {
      await action()
      return true
    } catch (error) {
      toast.error(errorText(error), { duration: 8000, closable: true })
      return false
    }
  }
}
