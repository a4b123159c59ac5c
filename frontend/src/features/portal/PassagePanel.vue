<script setup lang="ts">
import { useMediaQuery } from '@vueuse/core'
import { computed, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { Citation } from '@/api/types'
import LoadState from '@/design/LoadState.vue'
import PassageText from '@/design/PassageText.vue'
import { usePlace } from '@/design/place'
import SidePanel from '@/design/SidePanel.vue'

/** A passage that is only near the question is no `evidence`, so nothing in it is highlighted. */
const props = defineProps<{ citation: Citation; evidence: boolean }>()
defineEmits<{ close: [] }>()

const { t } = useI18n()
const place = usePlace()
const docked = useMediaQuery('(min-width: 1180px)')
const {
  data: passage,
  error,
  reload,
} = useLoaded(() => unwrap(api.GET('/api/passages/{id}', { params: { path: { id: props.citation.chunkId } } })))

const gone = computed(() => hasStatus(error.value, 404) || passage.value?.text.includes(props.citation.quote) === false)

const cited = useTemplateRef('cited')
watch(cited, (element) => (element?.querySelector('mark') ?? element)?.scrollIntoView({ block: 'center' }), {
  flush: 'post',
})
</script>

<template>
  <SidePanel
    :label="t('portal.passage.label')"
    :title="citation.document"
    :subtitle="place(citation)"
    :docked="docked"
    @close="$emit('close')"
  >
    <template v-if="passage && !gone">
      <PassageText v-if="passage.before" class="neighbour muted" :text="passage.before" />
      <blockquote ref="cited">
        <PassageText :text="passage.text" :quote="evidence ? citation.quote : undefined" />
      </blockquote>
      <PassageText v-if="passage.after" class="neighbour muted" :text="passage.after" />
    </template>
    <template v-else>
      <p v-if="gone" class="warning" role="status">{{ t('portal.passage.gone') }}</p>
      <blockquote v-if="gone || error"><PassageText :text="citation.quote" /></blockquote>
      <LoadState v-if="!gone" :error="error" @retry="reload" />
    </template>
  </SidePanel>
</template>

<style scoped>
blockquote,
.neighbour {
  padding-inline-start: 16px;
  border-inline-start: 2px solid transparent;
}
blockquote {
  border-color: var(--accent);
}
</style>
