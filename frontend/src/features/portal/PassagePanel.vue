<script setup lang="ts">
import { useMediaQuery } from '@vueuse/core'
import { computed, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { Citation } from '@/api/types'
import LoadState from '@/design/LoadState.vue'
import { usePlace } from '@/design/place'
import SidePanel from '@/design/SidePanel.vue'

const props = defineProps<{ citation: Citation }>()
defineEmits<{ close: [] }>()

const { t } = useI18n()
const place = usePlace()
const docked = useMediaQuery('(min-width: 1180px)')
const {
  data: passage,
  error,
  reload,
} = useLoaded(() =>
  unwrap(api.GET('/api/passages/{chunk_id}', { params: { path: { chunk_id: props.citation.chunkId } } })),
)

const around = computed(() => {
  const { quote } = props.citation
  const text = passage.value?.text ?? ''
  const start = text.indexOf(quote)
  return start < 0 ? undefined : { before: text.slice(0, start), after: text.slice(start + quote.length) }
})
const gone = computed(() => hasStatus(error.value, 404) || (passage.value && !around.value))

const highlight = useTemplateRef('mark')
watch(highlight, (mark) => mark?.scrollIntoView({ block: 'center' }), { flush: 'post' })
</script>

<template>
  <SidePanel
    :label="t('portal.passage.label')"
    :title="citation.document"
    :subtitle="place(citation)"
    :docked="docked"
    @close="$emit('close')"
  >
    <template v-if="passage && around">
      <p v-if="passage.before" class="neighbour verbatim muted" dir="auto">{{ passage.before }}</p>
      <blockquote class="verbatim" dir="auto">
        <span>{{ around.before }}</span><mark ref="mark">{{ citation.quote }}</mark
        ><span>{{ around.after }}</span>
      </blockquote>
      <p v-if="passage.after" class="neighbour verbatim muted" dir="auto">{{ passage.after }}</p>
    </template>
    <template v-else>
      <p v-if="gone" class="warning" role="status">{{ t('portal.passage.gone') }}</p>
      <blockquote v-if="gone || error" class="verbatim" dir="auto">
        <mark>{{ citation.quote }}</mark>
      </blockquote>
      <LoadState v-if="!gone" :error="error" @retry="reload" />
    </template>
  </SidePanel>
</template>

<style scoped>
blockquote,
.neighbour {
  padding-inline-start: 16px;
  border-inline-start: 2px solid var(--line);
  line-height: 1.75;
}
blockquote {
  border-color: var(--accent);
}
</style>
