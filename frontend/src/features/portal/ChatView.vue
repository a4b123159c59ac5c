<script setup lang="ts">
import { MessageCircleOff } from '@lucide/vue'
import { useDropZone, useMediaQuery, useResizeObserver, useSessionStorage } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { computed, nextTick, onMounted, onUnmounted, ref, shallowRef, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import { hasStatus } from '@/api/client'
import { useAttempt, useSubmission } from '@/api/requests'
import type { Choice, Citation, Portal } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import LoadState from '@/design/LoadState.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import { usePageTitle } from '@/design/title'
import DocumentViewer from '@/features/viewer/DocumentViewer.vue'

import AttachedImages from './AttachedImages.vue'
import { useAttachments } from './attachments'
import { useChat, type Target } from './chat'
import { useConversations } from './conversations'
import type { Message } from './message'
import MessageView from './MessageView.vue'
import PortalWelcome from './PortalWelcome.vue'
import QuestionComposer from './QuestionComposer.vue'
import SourceText from './SourceText.vue'

const props = defineProps<{ portal: Portal; conversationId?: string }>()

const { t } = useI18n()
const router = useRouter()
const attempt = useAttempt()
const chat = useChat()
const conversations = useConversations()
const draft = ref('')
const { images, problem: imageProblem, pending, add: attach, remove: detach } = useAttachments()
const chosen = ref<string[]>([])
const target = useSessionStorage<Target>('citewell-target', {})
// The picker may no longer offer what this tab remembers.
if (!props.portal.dataSources.some((name) => name === (target.value.dataSource ?? name))) target.value = {}
const scope = computed(() => ({ ...target.value, collections: target.value.dataSource ? [] : chosen.value }))
const opened = shallowRef<Citation>()
const docked = useMediaQuery('(min-width: 1180px)')
const composer = useTemplateRef('composer')
const scroller = useTemplateRef('scroller')
const thread = useTemplateRef('thread')
const { isOverDropZone } = useDropZone(useTemplateRef('conversation'), {
  // Dragged text is left to the question's box.
  dataTypes: (types) => types.some((type) => !type.startsWith('text/')),
  onDrop: (files) => attach(files ?? []),
})
// The view follows a growing answer until the reader scrolls or clicks in the thread.
let following = true

usePageTitle(() => conversations.list?.items.find(({ id }) => id === chat.conversationId)?.title)

const { busy, problem, submit } = useSubmission(async () => {
  const question = draft.value
  const sent = [...images.value]
  const urls = sent.map(({ url }) => url)
  if (!(await taken(chat.ask(question.trim(), scope.value, urls)))) return
  detach(sent)
  // What was typed while the question was on its way is the start of the next one.
  if (draft.value.startsWith(question)) draft.value = draft.value.slice(question.length)
  if (chat.conversationId && chat.conversationId !== props.conversationId)
    await router.replace({ name: 'conversation', params: { conversationId: chat.conversationId } })
})

const pressed = ref(false)
const occupied = computed(() => !!chat.running || busy.value || pressed.value)
const latest = computed(() => (occupied.value ? undefined : chat.messages.at(-1)))

async function taken(asking: Promise<void>): Promise<boolean> {
  following = true
  try {
    await asking
    return true
  } catch (error) {
    // Leaving the conversation is no failure.
    if (error instanceof DOMException && error.name === 'AbortError') return false
    throw error
  }
}

/** Asks from a button in the thread, and leaves the draft alone. */
async function press(asking: () => Promise<void>) {
  pressed.value = true
  opened.value = undefined
  await attempt(() => taken(asking()))
  pressed.value = false
}

function regenerate(message: Message) {
  void press(() => chat.regenerate(message, scope.value))
}

function choose({ question, dataSource }: Choice) {
  void press(() => chat.ask(question, dataSource ? { dataSource } : scope.value, []))
}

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
watch(
  () => chat.running && chat.messages.length === 1 && chat.conversationId,
  (_, answered) => answered && props.portal.hasChatModel && conversations.awaitTitle(answered),
)
useResizeObserver(thread, () => {
  // Scrolling to the question, not the end, keeps the start of a long answer in view.
  if (following) thread.value?.querySelector('article:last-of-type')?.scrollIntoView({ block: 'start' })
})
</script>

<template>
  <div class="chat">
    <div ref="conversation" class="conversation grow">
      <p v-if="isOverDropZone" class="drop">{{ t('portal.images.drop') }}</p>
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
            :latest="message === latest"
            :occupied="occupied"
            @choose="choose"
            @open="opened = $event"
            @regenerate="regenerate(message)"
            @resume="chat.resume(message.runId)"
            @retry="message === latest ? regenerate(message) : ask(message.question)"
          />
        </div>
      </div>
      <div v-show="!chat.error" class="dock column stack">
        <ProblemNote :text="problem" />
        <ProblemNote :text="imageProblem" />
        <QuestionComposer
          ref="composer"
          v-model:question="draft"
          v-model:chosen="chosen"
          v-model:target="target"
          :data-sources="portal.dataSources"
          :max-length="portal.maxQuestionLength"
          :collections="portal.collections"
          :has-images="images.length > 0"
          :context="chat.context"
          :sending="busy || pressed || pending > 0 || chat.loading"
          :answering="!!chat.running"
          @send="submit"
          @stop="attempt(chat.stop)"
          @attach="attach"
        >
          <AttachedImages :images="images" :preparing="pending > 0" @remove="detach([$event])" />
        </QuestionComposer>
      </div>
    </div>
    <DocumentViewer
      v-if="opened?.documentId"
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
    <SourceText v-else-if="opened" :citation="opened" :docked="docked" @close="opened = undefined" />
  </div>
</template>

<style scoped>
.chat {
  display: flex;
  height: 100%;
}
.drop {
  position: absolute;
  inset: 12px;
  z-index: 1;
  display: grid;
  place-items: center;
  border: 2px dashed var(--accent);
  border-radius: var(--radius);
  background: color-mix(in srgb, var(--accent-soft) 90%, transparent);
  color: var(--accent-strong);
  font-size: var(--text-md);
  font-weight: 500;
  pointer-events: none;
}
.conversation {
  position: relative;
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
