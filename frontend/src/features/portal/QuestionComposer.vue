<script setup lang="ts">
import { ArrowUp, ImagePlus, Square } from '@lucide/vue'
import { useFileDialog, useTextareaAutosize } from '@vueuse/core'
import { NButton, NSelect } from 'naive-ui'
import { computed, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import type { ContextUse } from '@/api/types'
import IconButton from '@/design/IconButton.vue'

import { IMAGE_TYPES } from './attachments'
import type { Target } from './chat'
import SourcePicker from './SourcePicker.vue'
import UsageRing from './UsageRing.vue'

const props = defineProps<{
  maxLength: number
  collections: string[]
  dataSources: string[]
  hasImages: boolean
  context?: ContextUse
  sending: boolean
  answering: boolean
}>()
const emit = defineEmits<{ send: []; stop: []; attach: [files: File[]] }>()
const question = defineModel<string>('question', { required: true })
const chosen = defineModel<string[]>('chosen', { required: true })
const target = defineModel<Target>('target', { required: true })

const { t, n } = useI18n()
const field = useTemplateRef('field')
useTextareaAutosize({ element: field, input: question })
const chooser = useFileDialog({ accept: IMAGE_TYPES, reset: true })
chooser.onChange((files) => files?.length && emit('attach', [...files]))

// Counted in code points, as the server counts.
const length = computed(() => [...question.value.trim()].length)
const tooLong = computed(() => length.value > props.maxLength)
const ready = computed(
  () => (length.value > 0 || props.hasImages) && !tooLong.value && !props.sending && !props.answering,
)
const options = computed(() => props.collections.map((name) => ({ label: name, value: name })))

function send() {
  if (ready.value) emit('send')
}

function onEnter(event: KeyboardEvent) {
  // Safari ends an IME composition before this keydown, and only the key code tells.
  if (event.shiftKey || event.isComposing || event.keyCode === 229) return
  event.preventDefault()
  send()
}

function onPaste(event: ClipboardEvent) {
  const { files, types } = event.clipboardData!
  // Office programs put a picture of the copied text beside the text.
  if (!files.length || (types.includes('text/plain') && types.includes('text/html'))) return
  event.preventDefault()
  emit('attach', [...files])
}

defineExpose({ focus: () => field.value?.focus() })
</script>

<template>
  <form class="composer card" @submit.prevent="send">
    <slot />
    <textarea
      ref="field"
      v-model="question"
      rows="1"
      dir="auto"
      enterkeyhint="send"
      :aria-label="t('portal.composer.label')"
      :aria-invalid="tooLong"
      :placeholder="t('portal.composer.placeholder')"
      @keydown.enter="onEnter"
      @paste="onPaste"
    />
    <div class="tools row">
      <IconButton :icon="ImagePlus" :label="t('portal.images.attach')" @click="chooser.open()" />
      <SourcePicker v-if="dataSources.length" v-model="target" :data-sources="dataSources" />
      <NSelect
        v-if="collections.length > 1 && !target.dataSource"
        v-model:value="chosen"
        class="picker"
        role="group"
        multiple
        size="small"
        max-tag-count="responsive"
        :consistent-menu-width="false"
        :options="options"
        :placeholder="t('portal.composer.allCollections')"
        :aria-label="t('portal.composer.collections')"
      />
      <span class="length grow small" :class="tooLong ? 'danger' : 'muted'" role="status">
        <template v-if="length > maxLength * 0.9">
          {{
            t(tooLong ? 'portal.composer.tooLong' : 'portal.composer.length', {
              length: n(length),
              limit: n(maxLength),
            })
          }}
        </template>
      </span>
      <UsageRing v-if="context" :context="context" />
      <NButton v-if="answering" circle secondary :aria-label="t('portal.composer.stop')" @click="emit('stop')"
        ><Square fill="currentColor"
      /></NButton>
      <NButton
        v-else
        circle
        type="primary"
        attr-type="submit"
        :disabled="!ready"
        :aria-label="t('portal.composer.send')"
        ><ArrowUp
      /></NButton>
    </div>
  </form>
</template>

<style scoped>
.composer {
  border-radius: 18px;
  box-shadow: var(--shadow);
  transition: border-color 0.15s;
}
.composer:focus-within {
  border-color: var(--accent);
}
textarea {
  display: block;
  width: 100%;
  max-height: 30dvh;
  padding: 16px 18px 4px;
  border: 0;
  outline: none;
  background: none;
  color: inherit;
  font: inherit;
  font-size: var(--text-md);
  resize: none;
}
textarea::placeholder {
  color: var(--muted);
}
.tools {
  padding: 0 10px 10px;
}
.picker {
  width: 170px;
  min-width: 0;
}
.length {
  text-align: end;
}
</style>
