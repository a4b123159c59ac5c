<script setup lang="ts">
import { ArrowUp, Square } from '@lucide/vue'
import { computed, useTemplateRef } from 'vue'

import { useWidget } from '../state'

// Safari ends a composition before it reports the Enter that ended it.
const COMPOSING = 229

const { t, draft, opening, running, ask, stop } = useWidget()
const field = useTemplateRef('field')
const limit = computed(() => opening.value?.maxQuestionLength ?? Infinity)
const length = computed(() => [...draft.value.trim()].length)
const maySend = computed(() => length.value > 0 && length.value <= limit.value && !running.value)
const focus = () => field.value?.focus({ preventScroll: true })

function send() {
  if (maySend.value) void ask(draft.value)
}

function sendOnEnter(event: KeyboardEvent) {
  if (event.isComposing || event.keyCode === COMPOSING) return
  event.preventDefault()
  send()
}

function press() {
  if (running.value) void stop()
  else send()
  focus()
}

defineExpose({ focus })
</script>

<template>
  <p v-if="length > limit" class="problem" role="alert">{{ t('tooLong', { length, limit }) }}</p>
  <div class="composer">
    <textarea
      ref="field"
      v-model="draft"
      rows="1"
      dir="auto"
      enterkeyhint="send"
      :aria-label="t('question')"
      :placeholder="t('placeholder')"
      @keydown.enter.exact="sendOnEnter"
    />
    <button class="send" :aria-label="t(running ? 'stop' : 'send')" :disabled="!running && !maySend" @click="press">
      <Square v-if="running" fill="currentColor" class="stop" /><ArrowUp v-else />
    </button>
  </div>
</template>
