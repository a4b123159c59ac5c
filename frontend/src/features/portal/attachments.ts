import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

export const IMAGE_TYPES = 'image/png,image/jpeg,image/webp,image/gif,image/avif,image/bmp'
const MOST_IMAGES = 4
const LARGEST_FILE_MB = 50
const MOST_PIXELS = 4_000_000
const LONGEST_SIDE = 8000
const LONGEST_URL = 2_000_000

export interface Attachment {
  name: string
  url: string
}

/** The images that will go with the next question. */
export function useAttachments() {
  const { t } = useI18n()
  const images = ref<Attachment[]>([])
  const problem = ref('')
  const pending = ref(0)

  async function add(files: File[]) {
    const problems = new Set<string>()
    pending.value++
    for (const file of files) problems.add(await attach(file))
    pending.value--
    problem.value = [...problems].join(' ').trim()
  }

  /** Gives the reason if it could not. */
  async function attach(file: File): Promise<string> {
    const { name } = file
    const refusal = () => (images.value.length < MOST_IMAGES ? '' : t('portal.images.tooMany', { limit: MOST_IMAGES }))
    if (file.size > LARGEST_FILE_MB * 2 ** 20) return t('portal.images.tooLarge', { name, limit: LARGEST_FILE_MB })
    if (refusal()) return refusal()
    const url = await redraw(file).catch(() => undefined)
    if (!url) return t('portal.images.unreadable', { name })
    // Another paste may have taken the last place meanwhile.
    if (refusal()) return refusal()
    images.value.push({ name, url })
    return ''
  }

  function remove(unwanted: Attachment[]) {
    images.value = images.value.filter((image) => !unwanted.includes(image))
    problem.value = ''
  }

  return { images, problem, pending, add, remove }
}

/** Upright, small enough to send, and without the place and time that a camera records. */
async function redraw(file: File): Promise<string> {
  const bitmap = await createImageBitmap(file)
  const { width, height } = bitmap
  let scale = Math.min(1, Math.sqrt(MOST_PIXELS / (width * height)), LONGEST_SIDE / Math.max(width, height))
  // A screenshot stays lossless if it can, for the sake of its small print.
  let url = draw(bitmap, scale, file.type === 'image/png' ? file.type : 'image/jpeg')
  for (; url.length > LONGEST_URL; scale *= 0.75) url = draw(bitmap, scale, 'image/jpeg')
  bitmap.close()
  return url
}

function draw(bitmap: ImageBitmap, scale: number, type: string): string {
  const canvas = document.createElement('canvas')
  canvas.width = Math.max(1, Math.floor(bitmap.width * scale))
  canvas.height = Math.max(1, Math.floor(bitmap.height * scale))
  const context = canvas.getContext('2d')!
  context.fillStyle = 'white'
  context.fillRect(0, 0, canvas.width, canvas.height)
  context.imageSmoothingQuality = 'high'
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height)
  return canvas.toDataURL(type, 0.85)
}
