// Users ask and answer while their interest lasts. Answers and votes for their posts feed it, and rude comments
// drain it. A post draws votes for some days, by its author's skill, which shows in the votes for earlier posts.
import { DAYS, timestamp } from "./calendar.mjs";

const TOPICS = ["cooking", "cycling", "gardening", "maths", "photography", "travel"];
const COUNTRIES = ["BR", "DE", "IN", "JP", "NG", "US"];
const ROWS_PER_USER = 45;
const OPEN_DAYS = 21;
const MOST_INTEREST = 2;

function newUser(table, draws, day) {
  const id = table.rows + 1;
  table.add(id, timestamp(day), draws.oneOf(COUNTRIES));
  return {
    id,
    visitsPerDay: Math.min(1, draws.logNormal(0.25, 0.8)),
    interest: 1,
    skill: draws.normal(),
    rudeness: draws.chance(0.15) ? 0.7 : 0.05,
    topic: draws.oneOf(TOPICS),
  };
}

function encourage(user, factor) {
  user.interest = Math.min(MOST_INTEREST, user.interest * factor);
}

/** `recent` has the posts of each earlier day, the latest first. Returns a post, if the user wrote one. */
function visit({ posts, comments, votes }, draws, user, day, recent) {
  const time = timestamp(day + draws.uniform());
  const candidates = recent[draws.skewed(recent.length)] ?? [];
  const read = candidates.length > 0 ? draws.oneOf(candidates) : undefined;
  const action = draws.uniform();
  if (action < 0.2 || !read) {
    const parent = action < 0.12 ? read : undefined;
    const quality = user.skill + 0.6 * draws.normal();
    const id = posts.rows + 1;
    const length = Math.ceil(draws.logNormal(300 * 1.2 ** quality, 0.6));
    posts.add(id, user.id, parent?.id ?? "", time, parent?.topic ?? user.topic, length);
    if (parent) encourage(parent.author, 1.2);
    return { id, author: user, quality, topic: parent?.topic ?? user.topic };
  }
  if (action < 0.4) {
    const isRude = draws.chance(user.rudeness);
    comments.add(comments.rows + 1, read.id, user.id, time, isRude ? "rude" : "kind");
    encourage(read.author, isRude ? 0.35 : 1.1);
  } else if (draws.chance(1 / (1 + Math.exp(-1.5 * read.quality)))) {
    votes.add(votes.rows + 1, read.id, user.id, time);
    encourage(read.author, 1.08);
  }
  return undefined;
}

export const forum = {
  headers: {
    users: "user_id,joined_at,country",
    posts: "post_id,user_id,parent_post_id,created_at,topic,length",
    comments: "comment_id,post_id,user_id,created_at,tone",
    votes: "vote_id,post_id,user_id,created_at",
  },
  tasks: {
    engagement: {
      nodeType: "users",
      forecast: { of: "count", table: "posts", path: ["user_id"], window: "30d", above: 0, active: "90d" },
    },
    reputation: {
      nodeType: "users",
      forecast: { of: "count", table: "votes", path: ["post_id", "user_id"], window: "30d" },
    },
    popularity: {
      nodeType: "posts",
      forecast: { of: "count", table: "votes", path: ["post_id"], window: "7d", active: "7d" },
    },
  },
  fill(tables, { draws, rows }) {
    let users = [];
    let recent = [];
    for (let day = 0; day < DAYS; day++) {
      while (tables.users.rows < ((rows / ROWS_PER_USER) * (day + 60)) / (DAYS + 60))
        users.push(newUser(tables.users, draws, day));
      const written = [];
      for (const user of users) {
        for (let visits = draws.poisson(user.visitsPerDay * user.interest); visits > 0; visits--) {
          const post = visit(tables, draws, user, day, recent);
          if (post) written.push(post);
        }
        encourage(user, 0.99);
      }
      users = users.filter(({ interest }) => interest > 0.02);
      recent = [written, ...recent.slice(0, OPEN_DAYS - 1)];
    }
  },
};
