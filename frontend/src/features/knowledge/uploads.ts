import pLimit from 'p-limit'
import { defineStore } from 'pinia'
import { computed, ref, shallowRef } from 'vue'

import { api, unwrap } from '@/api/client'

import type { NamedFile } from './dropped'

export interface Upload extends NamedFile {
  collection: string
}

export interface Refusal {
  upload: Upload
  error: unknown
}

/** Files on their way to the server. A store, so that they go on while the admin looks at another page. */
export const useUploads = defineStore('uploads', () => {
  const inTurn = pLimit(3)
  const total = ref(0)
  const finished = ref(0)
  const refusals = shallowRef<Refusal[]>([])
  const busy = computed(() => finished.value < total.value)

  function send(upload: Upload) {
    if (!busy.value) total.value = finished.value = 0
    total.value++
    dismiss(upload)
    void inTurn(post, upload)
      .catch((error: unknown) => refuse(upload, error))
      .finally(() => finished.value++)
  }

  function refuse(upload: Upload, error: unknown) {
    dismiss(upload)
    refusals.value = [...refusals.value, { upload, error }]
  }

  function dismiss({ name, collection }: Upload) {
    refusals.value = refusals.value.filter(({ upload }) => upload.name !== name || upload.collection !== collection)
  }

  return { total, finished, refusals, busy, send, refuse }
})

function post({ name, file, collection }: Upload) {
  const form = new FormData()
  form.set('collection', collection)
  form.set('file', file, name)
  // OpenAPI describes a file as a string, so the generated type of this body cannot hold one.
  return unwrap(api.POST('/api/admin/knowledge/documents', { body: form as never }))
}
