<script setup lang="ts">
import { LoaderCircle } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import LoadState from '@/design/LoadState.vue'

const props = defineProps<{
  documentId: string
  name: string
  version: number
  page: number
  quote: string
  zoom: number
  quarterTurns: number
}>()
const emit = defineEmits<{ stale: []; showText: [] }>()

const { t } = useI18n()
const frame = useTemplateRef('frame')
const params = () => ({ path: { id: props.documentId, page: props.page }, query: { version: props.version } })
const { data, error, loading, reload } = useLoaded(async () => {
  const { page, quote } = props
  return { page, quote, ...(await unwrap(api.GET('/api/documents/{id}/pages/{page}', { params: params() }))) }
}, [() => props.page])
// After the image, which need not wait the seconds that it takes to find a quote on a scan.
const {
  data: marks,
  loading: finding,
  error: markingError,
} = useLoaded(async () => {
  const { page, quote } = data.value ?? {}
  if (!quote || page !== props.page) return []
  return unwrap(api.POST('/api/documents/{id}/pages/{page}/marks', { params: params(), body: { quote } }))
}, [data])

const percent = (share: number) => `${share * 100}%`
const layout = computed(() => {
  const shape = data.value ? data.value.width / data.value.height : 1
  const sideways = props.quarterTurns % 2 === 1
  return {
    frame: { width: percent(props.zoom), aspectRatio: sideways ? 1 / shape : shape },
    sheet: { width: percent(sideways ? shape : 1), rotate: `${props.quarterTurns * 90}deg` },
  }
})
const boxes = computed(() =>
  (finding.value || markingError.value ? [] : (marks.value ?? [])).map(({ left, top, right, bottom }) => ({
    left: percent(left),
    top: percent(top),
    width: percent(right - left),
    height: percent(bottom - top),
  })),
)

function showQuote() {
  frame.value?.querySelector('mark')?.scrollIntoView({ block: 'center', inline: 'center' })
}

watch([error, markingError], (errors) => errors.some((each) => hasStatus(each, 404)) && emit('stale'))
watch(data, () => frame.value?.parentElement?.scrollTo({ top: 0 }), { flush: 'post' })
watch([boxes, layout], showQuote, { flush: 'post' })
</script>

<template>
  <LoadState v-if="!data || error" :error="error" @retry="reload" />
  <template v-else>
    <p v-if="data.quote && finding" class="row muted" role="status">
      <LoaderCircle class="spin" />{{ t('viewer.finding') }}
    </p>
    <p v-else-if="data.quote && !boxes.length" class="row" role="status">
      <span class="grow warning">{{ t('viewer.unmarked') }}</span>
      <NButton size="small" @click="emit('showText')">{{ t('viewer.showText') }}</NButton>
    </p>
    <div ref="frame" class="frame" :style="layout.frame" :aria-busy="loading">
      <div class="sheet" :style="layout.sheet">
        <img
          :src="data.image"
          :width="data.width"
          :height="data.height"
          :alt="t('viewer.image', { page: data.page, name })"
        />
        <mark v-for="(box, index) in boxes" :key="index" :style="box" />
      </div>
    </div>
  </template>
</template>

<style scoped>
.sheet {
  position: absolute;
  top: 50%;
  left: 50%;
  translate: -50% -50%;
}
.frame {
  position: relative;
  overflow: clip;
  box-shadow:
    0 0 0 1px var(--line),
    var(--shadow);
}
.frame[aria-busy='true'] {
  opacity: 0.5;
}
img {
  display: block;
  width: 100%;
  height: auto;
}
/* Paper is white in both themes, so the highlight has one colour. */
mark {
  position: absolute;
  padding: 0;
  border-radius: 2px;
  background: #8ee6cf;
  box-shadow: 0 0 0 1.5px #8ee6cf;
  mix-blend-mode: multiply;
}
</style>
