import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function n(e,r,a){let l=e.get(r);return l===void 0&&e.set(r,l=a()),l}function t(e){return Array.from({length:e},(r,a)=>a)}async function u(e){return await Promise.allSettled(e),Promise.all(e)}export{n as a,t as b,u as c};
