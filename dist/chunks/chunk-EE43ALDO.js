import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);
function n(r,t,...o){let e=Object.fromEntries(o.map(i=>[i,{type:"string"}]));return{name:r,description:t,parameters:{type:"object",properties:e,required:o}}}export{n as a};
