import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
import{f as a}from"./chunk-BXQ4PWDU.js";function c({turns:e}){return e.reduce((t,{content:n})=>t+n.length,0)}function l(e,t){let n=e.at(-1);n?.role===t.role?n.content+=`

${t.content}`:e.push(t)}function p(e,t){return`

<file name=${JSON.stringify(e)}>
${a(t).trimEnd()}
</file>`}function g(e,t){let n=e.findIndex(({role:r})=>r==="user");return e.map(({role:r,content:s},i)=>({role:r,content:i===n?s+t:s}))}function d(e){return e.map(({id:t,turns:n})=>({case:t,text:n.flatMap(({role:r,content:s})=>r==="user"?s:[]).join(`

`)}))}export{c as a,l as b,p as c,g as d,d as e};
