import Link from 'next/link'
import { paths, posts } from '../../components/posts'
import { Layout } from '../../components/site'
import styles from '../../components/site.module.css'

export const getStaticPaths = () => paths('slug', posts.map(post => post.slug))
export const getStaticProps = ({ params }) => ({ props: posts.find(post => post.slug === params.slug) })

export default function Post({ title, date, tag, summary, html }) {
  return (
    <Layout title={title} description={summary}>
      <article>
        <h1>{title}</h1>
        <time className={styles.date}>{date}</time> <Link href={`/blog/tags/${tag}`}>{tag}</Link>
        <div className={styles.prose} dangerouslySetInnerHTML={{ __html: html }} />
      </article>
    </Layout>
  )
}
