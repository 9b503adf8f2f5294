import Link from 'next/link'
import { cards, paths } from '../../../components/posts'
import { Cards, Layout } from '../../../components/site'
import styles from '../../../components/site.module.css'

const NUMBERS = ['1', '2', '3', '4', '5']

export const getStaticPaths = () => paths('number', NUMBERS)
export const getStaticProps = ({ params: { number } }) => ({ props: { posts: cards.slice(number * 8 - 8, number * 8) } })

export default function Releases({ posts }) {
  return (
    <Layout title="Releases" description="The release notes of every version of Standard, with the newest first.">
      <h1>Releases</h1>
      <Cards posts={posts} />
      <nav className={styles.bar}>{NUMBERS.map(n => <Link key={n} href={`/blog/page/${n}`}>{n}</Link>)}</nav>
    </Layout>
  )
}
