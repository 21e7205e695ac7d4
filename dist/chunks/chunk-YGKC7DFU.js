import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function l(e,r,a){let t=e.get(r)??a();return e.set(r,t),t}function n(e){return Array.from({length:e},(r,a)=>a)}async function u(e){return await Promise.allSettled(e),Promise.all(e)}export{l as a,n as b,u as c};
