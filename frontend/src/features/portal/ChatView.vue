<script setup lang="ts">
import { MessageCircleOff } from '@lucide/vue'
import { useMediaQuery, useResizeObserver } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { nextTick, onMounted, onUnmounted, ref, shallowRef, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import { hasStatus } from '@/api/client'
import { useAttempt, useSubmission } from '@/api/requests'
import type { Citation, Portal } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import LoadState from '@/design/LoadState.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import { usePageTitle } from '@/design/title'
import DocumentViewer from '@/features/viewer/DocumentViewer.vue'

import { useChat } from './chat'
import { useConversations } from './conversations'
import MessageView from './MessageView.vue'
import PortalWelcome from './PortalWelcome.vue'
import QuestionComposer from './QuestionComposer.vue'

const props = defineProps<{ portal: Portal; conversationId?: string }>()

const { t } = useI18n()
const router = useRouter()
const attempt = useAttempt()
const chat = useChat()
const conversations = useConversations()
const draft = ref('')
const chosen = ref<string[]>([])
const opened = shallowRef<Citation>()
const docked = useMediaQuery('(min-width: 1180px)')
const composer = useTemplateRef('composer')
const scroller = useTemplateRef('scroller')
const thread = useTemplateRef('thread')
// The view follows a growing answer until the reader scrolls or clicks in the thread.
let following = true

usePageTitle(() => conversations.list?.items.find(({ id }) => id === chat.conversationId)?.title)

const { busy, problem, submit } = useSubmission(async () => {
  const question = draft.value
  following = true
  try {
    await chat.ask(question.trim(), chosen.value)
  } catch (error) {
    // Leaving the conversation is no failure.
    if (error instanceof DOMException && error.name === 'AbortError') return
    throw error
  }
  // What was typed while the question was on its way is the start of the next one.
  if (draft.value.startsWith(question)) draft.value = draft.value.slice(question.length)
  if (chat.conversationId && chat.conversationId !== props.conversationId)
    await router.replace({ name: 'conversation', params: { conversationId: chat.conversationId } })
})

function ask(question: string) {
  draft.value = question
  if (!chat.running) void submit()
}

function show(id: string | undefined) {
  following = true
  opened.value = undefined
  problem.value = ''
  void chat.open(id)
  // On a phone, focus would raise the keyboard over the page.
  if (matchMedia('(hover: hover)').matches) composer.value?.focus()
}

async function showEarlier() {
  const element = scroller.value!
  const fromBottom = element.scrollHeight - element.scrollTop
  following = false
  await attempt(chat.loadEarlier)
  await nextTick()
  element.scrollTop = element.scrollHeight - fromBottom
}

function stopFollowing() {
  following = false
}

onMounted(() => show(props.conversationId))
onUnmounted(() => chat.open(undefined))
watch(
  () => props.conversationId,
  (id) => id !== chat.conversationId && show(id),
)
useResizeObserver(thread, () => {
  // Scrolling to the question, not the end, keeps the start of a long answer in view.
  if (following) thread.value?.querySelector('article:last-of-type')?.scrollIntoView({ block: 'start' })
})
</script>

<template>
  <div class="chat">
    <div class="conversation grow">
      <div
        ref="scroller"
        class="scroller"
        @wheel.passive="stopFollowing"
        @pointerdown="stopFollowing"
        @keydown="stopFollowing"
      >
        <div ref="thread" class="thread column">
          <EmptyState
            v-if="hasStatus(chat.error, 404)"
            :icon="MessageCircleOff"
            :title="t('portal.missing')"
            :text="t('portal.missingText')"
          />
          <LoadState v-else-if="chat.loading || chat.error" :error="chat.error" @retry="show(conversationId)" />
          <PortalWelcome v-else-if="!chat.messages.length && !conversationId" :portal="portal" @ask="ask" />
          <NButton v-if="chat.earlierCount > 0" class="earlier" @click="showEarlier">{{ t('portal.earlier') }}</NButton>
          <MessageView
            v-for="message in chat.messages"
            :key="message.runId"
            :message="message"
            :connection="chat.connections[message.runId]"
            :opened="opened"
            @open="opened = $event"
            @resume="chat.resume(message.runId)"
            @retry="ask(message.question)"
          />
        </div>
      </div>
      <div v-show="!chat.error" class="dock column stack">
        <ProblemNote :text="problem" />
        <QuestionComposer
          ref="composer"
          v-model:question="draft"
          v-model:chosen="chosen"
          :max-length="portal.maxQuestionLength"
          :collections="portal.collections"
          :sending="busy || chat.loading"
          :answering="!!chat.running"
          @send="submit"
          @stop="attempt(chat.stop)"
        />
      </div>
    </div>
    <DocumentViewer
      v-if="opened"
      :key="`${opened.chunkId} ${opened.quote}`"
      :label="t('portal.passage.label')"
      :document-id="opened.documentId"
      :name="opened.document"
      :docked="docked"
      :citation="opened"
      :evidence="!chat.messages.some(({ nearest }) => nearest.includes(opened!))"
      @checked="chat.noteSource"
      @close="opened = undefined"
    />
  </div>
</template>

<style scoped>
.chat {
  display: flex;
  height: 100%;
}
.conversation {
  display: flex;
  flex-direction: column;
}
.scroller {
  position: relative;
  flex: 1;
  overflow-y: auto;
  scroll-padding-top: 24px;
  mask-image: linear-gradient(to top, transparent, #000 24px);
}
.column {
  width: 100%;
  max-width: 784px;
  margin-inline: auto;
  padding-inline: clamp(16px, 4vw, 32px);
}
.thread {
  display: flex;
  flex-direction: column;
  gap: 40px;
  min-height: 100%;
  padding-block: 32px;
}
.earlier {
  align-self: center;
}
.dock {
  gap: 8px;
  padding-bottom: clamp(12px, 3vw, 24px);
}
</style>
