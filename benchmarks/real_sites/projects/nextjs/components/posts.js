import fs from 'fs'
import { marked } from 'marked'

// Each release in the changelog is a post.
const [, ...parts] = fs.readFileSync('CHANGELOG.md', 'utf8').split(/^## \[(.+)\] - (.+)$/m)
export const posts = Array.from({ length: 40 }, (_, index) => {
  const [version, date, text] = parts.slice(index * 3)
  const html = marked.parse(text.replaceAll('### ', '## '))
  const summary = html.replace(/<[^>]*>|&\S+;/g, '').trim().slice(0, 150)
  const tag = version.endsWith('.0.0') ? 'major' : version.endsWith('.0') ? 'minor' : 'patch'
  return { slug: `standard-${version.replaceAll('.', '-')}`, title: `Standard ${version} is out`, date, tag, summary, html }
})
export const cards = posts.map(({ html, ...card }) => card)
export const paths = (name, values) => ({ paths: values.map(value => ({ params: { [name]: value } })), fallback: false })
